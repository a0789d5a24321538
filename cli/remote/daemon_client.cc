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
constexpr int kGreetingSeconds = 30;

class Disconnected : public Error {
 public:
  Disconnected() : Error("the daemon closed the connection") {}
};

// The daemon inherits a socket that already listens, so no one has to wait for it to come up. It
// keeps nothing else of ours: a build system waits for as long as its pipes are open.
void spawn_daemon(const Descriptor& listener, const std::string& socket_path) {
  const Descriptor log = open_private_file(socket_path + ".log", O_WRONLY | O_TRUNC | O_APPEND);
  spawn({.words = {program_path(), "serve", "--inherited", "--socket=" + real_path(socket_path)},
         .descriptors = {{STDIN_FILENO, listener.get()},
                         {STDOUT_FILENO, kNullDevice},
                         {STDERR_FILENO, log.get()}},
         .is_detached = true},
        "cannot start the daemon");
}

}  // namespace

DaemonClient DaemonClient::connect(const std::string& socket_path) {
  if (DaemonClient client(connect_to(socket_path)); client.greet()) return client;
  const Descriptor lock = lock_socket_path(socket_path);
  // Someone else may have seen to it while we waited for the lock.
  DaemonClient old(connect_to(socket_path));
  if (old.greet()) return old;
  old.dismiss();
  spawn_daemon(listen_at(socket_path), socket_path);
  if (DaemonClient client(connect_to(socket_path)); client.greet()) return client;
  throw Error("the daemon did not start: see " + socket_path + ".log");
}

// Whether there is a daemon to keep.
bool DaemonClient::greet() {
  if (!socket_) return false;
  try {
    set_patience(kGreetingSeconds);
    const Json reply = call("daemon/version", nullptr);
    set_patience(0);
    const Field identity(reply);
    is_same_build_ = identity["build"].string() == build_id();
    return is_same_build_ || identity["unsaved"].integer() > 0;
  } catch (const RpcError&) {
    return false;
  } catch (const Disconnected&) {
    socket_ = Descriptor();  // It was on its way out.
    return false;
  }
}

void DaemonClient::dismiss() {
  try {
    if (socket_) call("daemon/shutdown", nullptr);
  } catch (const std::runtime_error&) {
    return;  // It loses its socket either way.
  }
}

void DaemonClient::set_patience(int seconds) {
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
