// Reads a client's messages, sends each to its queue, and returns the replies.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "daemon/server/batch.h"
#include "daemon/server/method.h"
#include "protocol/event_loop.h"
#include "protocol/framing.h"
#include "protocol/message.h"
#include "support/mutex.h"

namespace hlod {

// It is kept alive by its next read and by its queued work, and so ends when both are over.
class Connection final : public Client, public std::enable_shared_from_this<Connection> {
 public:
  using OnEnd = std::function<void(int exit_status)>;

  static void start(Server& server, std::shared_ptr<Channel> channel, OnEnd on_end);
  Connection(Server& server, std::shared_ptr<Channel> channel, OnEnd on_end);
  ~Connection() override;

  uint64_t id() const override { return id_; }
  void notify(std::string_view method, Json params) override;
  void request(std::string_view method, Json params,
               std::function<void(const Json&)> on_reply) override;
  void schedule(const std::string& uri, Json (*handle)(Call&)) override;
  void cancel(const Json& request_id) override;
  void finish(Ending ending) override { ending_ = ending; }
  void cancel_all();

 private:
  struct Task;
  using Requests = std::multimap<std::string, std::shared_ptr<Task>>;

  void read(uint64_t finished_before = UINT64_MAX);
  void take_input(size_t count);
  void take_body(std::string_view body);
  void take_message(Message message, size_t bytes, const std::shared_ptr<BatchReply>& batch);
  void take_response(const Message& message);
  void route(const std::shared_ptr<Task>& task);
  void enqueue(const std::shared_ptr<Task>& task);
  void dequeue(Task& task);
  void run_queued(const std::shared_ptr<Task>& task);
  bool run(Task& task);
  void answer(Task& task, std::string text);
  void refuse(Task& task, const RpcError& error);
  void cancel(Task& task);
  void cancel_concurrent();

  Server& server_;
  const uint64_t id_;
  const std::shared_ptr<Channel> channel_;
  const OnEnd on_end_;
  // Input is taken by one job at a time, which has these to itself.
  FrameReader reader_;
  std::optional<Ending> ending_;

  Mutex mutex_;
  Requests requests_ ABSL_GUARDED_BY(mutex_);  // Unanswered, by id.
  std::map<std::string, size_t> queued_notifications_ ABSL_GUARDED_BY(mutex_);  // By queue.
  size_t queued_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t queued_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t finished_ ABSL_GUARDED_BY(mutex_) = 0;
  std::map<int64_t, std::function<void(const Json&)>> awaited_ ABSL_GUARDED_BY(mutex_);
  int64_t next_request_id_ ABSL_GUARDED_BY(mutex_) = 1;
};

}  // namespace hlod
