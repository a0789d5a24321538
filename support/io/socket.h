// The daemon's Unix socket, which is for its owner alone. Failures throw Error.
#pragma once

#include <cstdint>
#include <string>

#include "support/io/files.h"

namespace hlod {

// Makes a folder of mode 0700, or checks that the one there is the user's and has that mode.
void make_private_folder(const std::string& path);
std::string runtime_folder();       // $XDG_RUNTIME_DIR/hlod or /tmp/hlod-UID, made private.
std::string default_socket_path();  // $HLOD_SOCKET, or else `daemon.sock` there.

// Opens or makes a file beside the socket, where others may be able to write: a link or another
// user's file is refused. `flags` are those of `open`.
Descriptor open_private_file(const std::string& path, int flags);

// Held while a socket is replaced, so that of all who try at once only one does.
Descriptor lock_socket_path(const std::string& path);
// With the lock held. Takes the place of any socket there, but of no other kind of file.
Descriptor listen_at(const std::string& path);
// None if nothing listens there. Refuses another user's server.
Descriptor connect_to(const std::string& path);

bool is_same_user(int socket);

// The name of a socket that we listen on. It is removed at the end, unless a successor has it.
class SocketFile {
 public:
  explicit SocketFile(std::string path) : path_(std::move(path)), inode_(inode()) {}
  SocketFile(const SocketFile&) = delete;
  SocketFile& operator=(const SocketFile&) = delete;
  ~SocketFile();

 private:
  uint64_t inode() const;

  std::string path_;
  uint64_t inode_;
};

}  // namespace hlod
