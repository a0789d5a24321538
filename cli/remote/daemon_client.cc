#include "cli/remote/daemon_client.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "protocol/field.h"
#include "support/error.h"
#include "support/io/paths.h"
#include "support/io/process.h"
#include "support/io/socket.h"
#include "support/io/version.h"

namespace hlod {
namespace {

// A daemon that cannot say who it is in this time is stuck. It may hold edits, so it is reported
// and not replaced.
constexpr int kHandshakeSeconds = 30;
constexpr off_t kLargestOldLog = off_t{1} << 20;

class Disconnected : public Error {
 public:
  Disconnected() : Error("the daemon closed the connection") {}
};

// The daemon inherits a socket that already listens, so no one has to wait for it to come up. It
// keeps nothing else of ours: a build system waits for as long as its pipes are open.
void spawn_daemon(const Descriptor& listener, const std::string& socket_path) {
  // The last daemon's log stays, since it says where unsaved edits went.
  const std::string log_path = socket_path + ".log";
  Descriptor log = open_private_file(log_path, O_WRONLY | O_APPEND);
  if (lseek(log.get(), 0, SEEK_END) > kLargestOldLog) {
    log = open_private_file(log_path, O_WRONLY | O_APPEND | O_TRUNC);
  }
  spawn({.words = {program_path(), "serve", "--inherited", "--socket=" + real_path(socket_path)},
         .descriptors = {{STDIN_FILENO, listener.get()},
                         {STDOUT_FILENO, kNullDevice},
                         {STDERR_FILENO, log.get()}},
         .is_detached = true},
        "cannot start the daemon");
}

}  // namespace

DaemonClient DaemonClient::connect(const std::string& socket_path) {
  if (DaemonClient client(connect_to(socket_path)); client.is_usable()) return client;
  const Descriptor lock = lock_socket_path(socket_path);
  // Someone else may have started one while we waited for the lock.
  DaemonClient old(connect_to(socket_path));
  if (old.is_usable()) return old;
  old.shut_down();
  spawn_daemon(listen_at(socket_path), socket_path);
  if (DaemonClient client(connect_to(socket_path)); client.is_usable()) return client;
  throw Error("the daemon did not start: see " + socket_path + ".log");
}

// Asks for its version. A daemon is kept if it is of this build, or holds unsaved edits.
bool DaemonClient::is_usable() {
  if (!socket_) return false;
  try {
    set_timeout(kHandshakeSeconds);
    const Json reply = call("daemon/version", nullptr);
    set_timeout(0);
    const Field identity(reply);
    is_same_build_ = identity["build"].string() == build_id();
    return is_same_build_ || identity["unsaved"].integer() > 0;
  } catch (const RpcError&) {
    return false;
  } catch (const Disconnected&) {
    socket_ = Descriptor();  // It was exiting.
    return false;
  }
}

void DaemonClient::shut_down() {
  try {
    if (socket_) call("daemon/shutdown", nullptr);
  } catch (const std::runtime_error&) {
    return;  // It loses its socket either way.
  }
}

void DaemonClient::set_timeout(int seconds) {
  const timeval limit{.tv_sec = seconds};
  setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
}

Json DaemonClient::call(std::string_view method, const Json& params,
                        const std::function<void(const Message&)>& on_notification) {
  const std::string body = request_text(1, method, params);
  try {
    write_all(socket_.get(), frame_header(body.size()) + body, "to the daemon");
  } catch (const Error&) {
    throw Disconnected();
  }
  Message message = receive();
  for (; message.kind != Message::kResponse; message = receive()) {
    if (on_notification) on_notification(message);
  }
  if (Json* result = message.body.find("result")) return std::move(*result);
  const Field error = Field(message.body)["error"];
  throw RpcError(static_cast<ErrorCode>(error["code"].integer()), error["message"].string());
}

Message DaemonClient::receive() {
  while (true) {
    if (const auto body = reader_.next()) return Message::from(Json::parse(*body));
    const std::span<char> space = reader_.space();
    const ssize_t count = read(socket_.get(), space.data(), space.size());
    if (count > 0) {
      reader_.filled(count);
    } else if (count < 0 && errno == EAGAIN) {
      throw Error("the daemon does not answer");
    } else if (count == 0 || errno != EINTR) {
      throw Disconnected();
    }
  }
}

}  // namespace hlod
