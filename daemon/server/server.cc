#include "daemon/server/server.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "daemon/server/connection.h"
#include "support/error.h"
#include "support/io/log.h"

namespace hlod {
namespace {

// How long running requests and unread replies may hold up the end.
constexpr std::chrono::seconds kGrace(2);

// The shell shares our standard streams, and would be left with them non-blocking.
class FlagsRestorer {
 public:
  explicit FlagsRestorer(int stream) : stream_(stream), flags_(fcntl(stream, F_GETFL)) {}
  FlagsRestorer(const FlagsRestorer&) = delete;
  FlagsRestorer& operator=(const FlagsRestorer&) = delete;
  ~FlagsRestorer() { fcntl(stream_, F_SETFL, flags_); }

 private:
  int stream_, flags_;
};

}  // namespace

Server::Server(const ServerOptions& options, MethodTable methods, Attachments& services)
    : options_(options),
      methods_(std::move(methods)),
      services_(services),
      workspace_(options.memory_budget),
      scheduler_(loop_, options.synchronous) {
  loop_.on_termination([this] { stop(); });
}

Server::~Server() = default;

int Server::serve_socket(const Descriptor& listener, const std::string& path) {
  {
    const MutexLock lock(mutex_);
    socket_file_.emplace(path);
  }
  loop_.accept(listener.get(), [this](int socket) { admit(socket); });
  if (options_.idle_exit.count() > 0) exit_if_idle(UINT64_MAX);
  log(LogLevel::kInfo, "listening on " + path);
  return run();
}

int Server::serve_standard_streams() {
  const Descriptor output(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  const FlagsRestorer input_flags(STDIN_FILENO), output_flags(output.get());
  // A whole module arrives in fewer turns. It does nothing to what is not a pipe.
  fcntl(STDIN_FILENO, F_SETPIPE_SZ, 1 << 20);
  const std::shared_ptr<Channel> channel = loop_.open(STDIN_FILENO, output.get());
  dup2(STDERR_FILENO, STDOUT_FILENO);  // What a plugin prints must not land among the messages.
  Connection::start(*this, channel, [this, channel](int status) {
    status_ = status;
    has_client_left_ = true;
    channel->when_sent([this] { stop(); });
  });
  const int status = run();
  if (!channel->failure().empty()) {
    throw Error("cannot write to standard output: " + channel->failure());
  }
  return status;
}

void Server::admit(int socket) {
  if (!is_same_user(socket)) return log(LogLevel::kWarning, "refused a client of another user");
  try {
    const std::shared_ptr<Channel> channel = loop_.open(socket, socket);
    Connection::start(*this, channel, [channel](int /*status*/) {
      if (const std::string failure = channel->failure(); !failure.empty()) {
        log(LogLevel::kInfo, "lost a client: " + failure);
      }
    });
  } catch (const std::exception& error) {
    log(LogLevel::kWarning, std::string("refused a client: ") + error.what());
  }
}

// Idle means a whole period in which no client was connected.
void Server::exit_if_idle(uint64_t connections_before) {
  const bool is_alone = client_count() == 0;
  const uint64_t connections = counters_.connections;
  if (is_alone && connections == connections_before && workspace_.unsaved_count() == 0) {
    log(LogLevel::kInfo, "idle, so exiting");
    return stop();
  }
  loop_.after(options_.idle_exit, [=, this] { exit_if_idle(is_alone ? connections : UINT64_MAX); });
}

void Server::enter(const std::shared_ptr<Connection>& connection) {
  const MutexLock lock(mutex_);
  connections_.emplace(connection->id(), connection);
}

void Server::leave(uint64_t connection_id) {
  for (const DocumentKey& key : workspace_.editor_documents(connection_id)) workspace_.close(key);
  const MutexLock lock(mutex_);
  connections_.erase(connection_id);
}

size_t Server::client_count() {
  const MutexLock lock(mutex_);
  return connections_.size();
}

std::vector<std::shared_ptr<Connection>> Server::connections() {
  std::vector<std::shared_ptr<Connection>> alive;
  const MutexLock lock(mutex_);
  for (const auto& [id, connection] : connections_) {
    if (auto held = connection.lock()) alive.push_back(std::move(held));
  }
  return alive;
}

void Server::notify_all(std::string_view method, const Json& params) {
  for (const auto& connection : connections()) connection->notify(method, params);
}

void Server::stop_listening() {
  const MutexLock lock(mutex_);
  socket_file_.reset();
}

void Server::stop_after(const std::shared_ptr<Channel>& channel) {
  channel->when_sent([this] { stop(); });
  loop_.after(kGrace, [this] { stop(); });
}

void Server::stop() {
  is_stopped_ = true;
  stop_listening();
  for (const auto& connection : connections()) connection->cancel_all();
  scheduler_.stop();
}

int Server::run() {
  const bool has_finished = scheduler_.run(kGrace);
  try {
    recovery_files_.save({.only_edited = has_client_left_, .waits = true});
  } catch (const Error& error) {
    log(LogLevel::kError, error.what());
    status_ = 1;
  }
  if (!has_finished) {
    log(LogLevel::kWarning, "exiting with a request still running");
    std::_Exit(status_);  // Nothing that it uses may be destroyed under it.
  }
  log(LogLevel::kInfo, "stopped");
  return status_;
}

std::chrono::steady_clock::duration Server::uptime() const {
  return std::chrono::steady_clock::now() - started_;
}

}  // namespace hlod
