#include "support/io/socket.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "support/error.h"

namespace hlod {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

struct Address {
  sockaddr_un value{.sun_family = AF_UNIX};

  explicit Address(const std::string& path) {
    if (path.empty() || path.size() >= sizeof value.sun_path) {
      throw Error("a socket's path must have 1 to 107 bytes, unlike '" + path + "'");
    }
    path.copy(value.sun_path, path.size());
  }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&value); }
};

Descriptor new_socket() {
  Descriptor made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!made) throw_system_error("cannot make a socket");
  return made;
}

}  // namespace

void make_private_folder(const std::string& path) {
  struct stat status {};
  if ((mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) || lstat(path.c_str(), &status) != 0) {
    throw_system_error("cannot make the folder " + path);
  }
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
      (status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    throw Error(path + " must be a folder of your own that no one else can enter (mode 0700)");
  }
}

std::string runtime_folder() {
  const std::string runtime = variable("XDG_RUNTIME_DIR");
  std::string folder =
      runtime.starts_with('/') ? runtime + "/hlod" : "/tmp/hlod-" + std::to_string(geteuid());
  make_private_folder(folder);
  return folder;
}

std::string default_socket_path() {
  const std::string chosen = variable("HLOD_SOCKET");
  return chosen.empty() ? runtime_folder() + "/daemon.sock" : chosen;
}

Descriptor open_private_file(const std::string& path, int flags) {
  Descriptor file(open(path.c_str(), flags | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) throw_system_error("cannot open " + path);
  if (status.st_uid != geteuid()) throw Error(path + " belongs to another user");
  return file;
}

Descriptor lock_socket_path(const std::string& path) {
  Descriptor lock = open_private_file(path + ".lock", O_RDWR);
  if (flock(lock.get(), LOCK_EX) != 0) throw_system_error("cannot lock " + path);
  return lock;
}

Descriptor listen_at(const std::string& path) {
  const Address address(path);
  if (struct stat status{}; lstat(path.c_str(), &status) == 0) {
    if (!S_ISSOCK(status.st_mode)) throw Error(path + " exists and is not a socket");
    unlink(path.c_str());
  }
  Descriptor listener = new_socket();
  // Set before the name exists, so that it is never open to others.
  if (fchmod(listener.get(), S_IRUSR | S_IWUSR) != 0 ||
      bind(listener.get(), address.get(), sizeof address.value) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    throw_system_error("cannot listen on " + path);
  }
  return listener;
}

Descriptor connect_to(const std::string& path) {
  const Address address(path);
  Descriptor connection = new_socket();
  if (connect(connection.get(), address.get(), sizeof address.value) != 0) {
    if (errno == ENOENT || errno == ECONNREFUSED) return Descriptor();
    throw_system_error("cannot connect to " + path);
  }
  if (!is_same_user(connection.get())) throw Error("another user's program listens on " + path);
  return connection;
}

bool is_same_user(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

SocketFile::~SocketFile() {
  if (inode() == inode_) unlink(path_.c_str());
}

uint64_t SocketFile::inode() const {
  struct stat status {};
  return lstat(path_.c_str(), &status) == 0 ? status.st_ino : 0;
}

}  // namespace hlod
