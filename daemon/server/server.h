#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include "daemon/server/method_table.h"
#include "daemon/server/scheduler.h"
#include "daemon/workspace/recovery_files.h"
#include "daemon/workspace/workspace.h"
#include "protocol/event_loop.h"
#include "protocol/json.h"
#include "support/io/socket.h"
#include "support/mutex.h"

namespace hlod {

class Connection;

// Grows when a method changes in a way that a client could trip over.
inline constexpr int kProtocolVersion = 1;

struct ServerOptions {
  size_t memory_budget = 0;
  std::chrono::seconds idle_exit{0};  // Zero means never.
  bool synchronous = false;
};

// What all connections share.
class Server {
 public:
  Server(const ServerOptions& options, MethodTable methods, Attachments& services);
  ~Server();

  // Each serves until something ends it, and returns the exit status.
  int serve_socket(const Descriptor& listener, const std::string& path);
  int serve_standard_streams();  // Throws Error if the output fails.

  // A connection enters when it starts and leaves when it ends.
  void enter(const std::shared_ptr<Connection>& connection);
  void leave(uint64_t connection_id);
  size_t client_count();
  void notify_all(std::string_view method, const Json& params);

  void stop_listening();
  bool is_stopped() const { return is_stopped_; }
  // Ends the server once the channel has sent what it holds.
  void stop_after(const std::shared_ptr<Channel>& channel);

  const MethodTable& methods() const { return methods_; }
  EventLoop& loop() { return loop_; }
  Scheduler& scheduler() { return scheduler_; }
  Workspace& workspace() { return workspace_; }
  RecoveryFiles& recovery_files() { return recovery_files_; }
  Attachments& services() { return services_; }

  struct Counters {
    std::atomic<uint64_t> connections = 0, requests = 0, notifications = 0;
  };
  Counters& counters() { return counters_; }
  std::chrono::steady_clock::duration uptime() const;

 private:
  std::vector<std::shared_ptr<Connection>> connections();
  void admit(int socket);
  void exit_if_idle(uint64_t connections_before);
  void stop();
  int run();

  const ServerOptions options_;
  const MethodTable methods_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  Attachments& services_;
  Counters counters_;
  std::atomic<int> status_ = 0;
  std::atomic<bool> is_stopped_ = false;
  // The one client of `hlod lsp` ended it, and still has any text that it did not edit.
  std::atomic<bool> has_client_left_ = false;
  Mutex mutex_;
  std::map<uint64_t, std::weak_ptr<Connection>> connections_ ABSL_GUARDED_BY(mutex_);
  std::optional<SocketFile> socket_file_ ABSL_GUARDED_BY(mutex_);
  Workspace workspace_;
  RecoveryFiles recovery_files_{workspace_};
  EventLoop loop_;
  Scheduler scheduler_;
};

}  // namespace hlod
