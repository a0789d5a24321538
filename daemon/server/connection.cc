#include "daemon/server/connection.h"

#include <utility>
#include <vector>

#include "daemon/server/server.h"
#include "protocol/uri.h"
#include "support/error.h"
#include "support/io/log.h"

namespace hlod {
namespace {

// With this many messages queued, reading waits for the queues to catch up.
constexpr size_t kBacklogBeforePause = 256;
constexpr std::chrono::milliseconds kBacklogPause(5);

// A document has one queue, whoever has it open and however they spell its URI.
std::string queue_of(const std::string& uri) { return "document " + percent_decode(uri); }

RpcError current_error() {
  try {
    throw;
  } catch (const RpcError& error) {
    return error;
  } catch (const Error& error) {
    return {ErrorCode::kRequestFailed, error.what()};
  } catch (const std::bad_alloc&) {
    return {ErrorCode::kInternalError, "out of memory"};
  } catch (const std::exception& error) {
    log(LogLevel::kError, std::string("internal error: ") + error.what());
    return {ErrorCode::kInternalError, error.what()};
  }
}

}  // namespace

// A message on its way to a handler.
struct Connection::Task {
  Message message;
  size_t bytes = 0;
  std::function<Json(Call&)> handle;
  std::string queue;  // Empty for a kConcurrent method.
  std::shared_ptr<BatchReply> batch;
  size_t slot = 0;
  Requests::iterator entry;
  CallState state;
  // Whoever claims it answers: its job, or a cancellation that comes first. In order, the job
  // claims it at the start, since it may change the document. Elsewhere it does so at the end.
  std::atomic<bool> claimed = false;

  bool may_answer() { return state.place == CallState::kInOrder || !claimed.exchange(true); }
  bool wants_reply() const { return message.kind != Message::kNotification; }
};

void Connection::start(Server& server, std::shared_ptr<Channel> channel, OnEnd on_end) {
  auto connection = std::make_shared<Connection>(server, std::move(channel), std::move(on_end));
  server.enter(connection);
  connection->read();
}

Connection::Connection(Server& server, std::shared_ptr<Channel> channel, OnEnd on_end)
    : server_(server),
      id_(++server.counters().connections),
      channel_(std::move(channel)),
      on_end_(std::move(on_end)) {}

Connection::~Connection() {
  if (!server_.is_stopped()) {
    on_end_(exit_status());
    if (ending_ == Ending::kServer) server_.stop_after(channel_);
  }
  server_.leave(id_);
}

// A client that sends faster than we work is slowed down. But while its queues stand still behind
// a slow request we read on, since its cancellation may be next, and refuse requests past the
// limit. Edits cannot be refused, so with too many of those we read no more.
void Connection::read(uint64_t finished_before) {
  MutexLock lock(mutex_);
  const bool is_catching_up = queued_ > kBacklogBeforePause && finished_ != finished_before;
  const bool is_full =
      queued_ > 2 * limits::kQueuedRequests || queued_bytes_ > limits::kMessageBytes;
  const uint64_t finished = finished_;
  lock.unlock();
  if (is_catching_up || is_full) {
    server_.loop().after(kBacklogPause, [self = shared_from_this(), finished] {
      self->server_.scheduler().post_after({}, [self, finished] { self->read(finished); });
    });
    return;
  }
  channel_->read(reader_.space(), [self = shared_from_this()](size_t count) mutable {
    Scheduler& scheduler = self->server_.scheduler();
    scheduler.post_after({}, [self = std::move(self), count] { self->take_input(count); });
  });
}

void Connection::take_input(size_t count) {
  if (!channel_->failure().empty()) return cancel_all();
  try {
    if (count == 0) {
      if (channel_->has_hung_up()) cancel_concurrent();
      if (reader_.is_between_messages()) return;
      throw RpcError(ErrorCode::kParseError, "the input ends within a message");
    }
    reader_.filled(count);
    while (const std::optional<std::string_view> body = reader_.next()) {
      take_body(*body);
      if (ending_) return;
    }
    read();
  } catch (const std::exception&) {
    // The start of the next message cannot be found now.
    const RpcError error = current_error();
    log(LogLevel::kWarning, std::string("closing a connection: ") + error.what());
    channel_->send(error_text(nullptr, error));
    set_exit_status(1);
  }
}

void Connection::take_body(std::string_view body) {
  Json json;
  try {
    json = Json::parse(body);
  } catch (const std::exception&) {
    return channel_->send(error_text(nullptr, current_error()));
  }
  auto* items = json.get_if<Json::Array>();
  if (items == nullptr) return take_message(Message::from(std::move(json)), body.size(), nullptr);
  if (items->empty() || items->size() > limits::kQueuedRequests) {
    const std::string fault =
        "a batch must hold 1 to " + std::to_string(limits::kQueuedRequests) + " messages";
    return take_message({.fault = fault}, 0, nullptr);
  }
  const auto batch = std::make_shared<BatchReply>(channel_);
  for (Json& item : *items) {
    take_message(Message::from(std::move(item)), body.size() / items->size(), batch);
  }
}

void Connection::take_message(Message message, size_t bytes,
                              const std::shared_ptr<BatchReply>& batch) {
  if (message.kind == Message::kResponse) return take_response(message);
  const auto task = std::make_shared<Task>();
  task->message = std::move(message);
  task->bytes = bytes;
  if (batch && task->wants_reply()) {
    task->batch = batch;
    task->slot = batch->reserve();
  }
  ++(task->wants_reply() ? server_.counters().requests : server_.counters().notifications);
  try {
    route(task);
  } catch (const RpcError& error) {
    refuse(*task, error);
  }
}

void Connection::take_response(const Message& message) {
  const auto* id = message.id.get_if<int64_t>();
  if (id == nullptr) return;
  MutexLock lock(mutex_);
  const auto awaited = awaited_.extract(*id);
  lock.unlock();
  try {
    if (awaited) awaited.mapped()(message.body);
  } catch (const std::exception&) {
    log(LogLevel::kWarning, std::string("a client's response: ") + current_error().what());
  }
}

void Connection::route(const std::shared_ptr<Task>& task) {
  const Message& message = task->message;
  if (message.kind == Message::kInvalid) throw RpcError(ErrorCode::kInvalidRequest, message.fault);
  const Method& method = server_.methods().find(*this, message.method);
  task->handle = method.handle;
  if (method.order == Method::kImmediate) return void(run(*task));
  if (method.order == Method::kDocument) task->queue = queue_of(uri_in(Field(message.body)));
  enqueue(task);
}

void Connection::enqueue(const std::shared_ptr<Task>& task) {
  MutexLock lock(mutex_);
  if (task->wants_reply()) {
    if (requests_.size() >= limits::kQueuedRequests) {
      throw RpcError(
          ErrorCode::kOverloaded,
          "over the limit of " + std::to_string(limits::kQueuedRequests) + " unanswered requests");
    }
    task->entry = requests_.emplace(task->message.id.dump(), task);
  } else if (!task->queue.empty()) {
    ++queued_notifications_[task->queue];
  }
  ++queued_;
  queued_bytes_ += task->bytes;
  std::vector<std::string> edited;
  if (task->queue.empty()) {
    for (const auto& [queue, count] : queued_notifications_) edited.push_back(queue);
  }
  lock.unlock();

  task->state.cancel = [this, &cancelled = *task] { cancel(cancelled); };
  Scheduler::Job job = [self = shared_from_this(), task] { self->run_queued(task); };
  if (task->queue.empty()) return server_.scheduler().post_after(edited, std::move(job));
  server_.scheduler().post(task->queue, std::move(job));
}

void Connection::run_queued(const std::shared_ptr<Task>& task) {
  // No one is left to hear the answer. Edits still count.
  if (task->wants_reply() && !channel_->failure().empty()) cancel(*task);
  const bool is_in_order = task->state.place == CallState::kInOrder;
  const bool is_answered = is_in_order ? task->claimed.exchange(true) : task->claimed.load();
  if (is_answered || run(*task)) return dequeue(*task);
  if (is_in_order) task->claimed = false;
  if (task->state.cancelled) cancel(*task);  // That came while it was claimed.
  // It starts after what is queued now, which may be an edit that makes it useless.
  server_.scheduler().post(task->queue, [self = shared_from_this(), task] {
    const char* place = task->state.place == CallState::kReplica ? "replica of " : "background of ";
    self->server_.scheduler().post(place + task->queue, [self, task] { self->run_queued(task); });
  });
}

void Connection::dequeue(Task& task) {
  task.state.watch.reset();
  const MutexLock lock(mutex_);
  if (task.wants_reply()) {
    requests_.erase(task.entry);
  } else if (!task.queue.empty() && --queued_notifications_[task.queue] == 0) {
    queued_notifications_.erase(task.queue);
  }
  --queued_;
  queued_bytes_ -= task.bytes;
  ++finished_;
}

// False if the handler is to run again, in another place.
bool Connection::run(Task& task) {
  if (is_logged(LogLevel::kDebug)) {
    log(LogLevel::kDebug, "client " + std::to_string(id_) + ": " + task.message.method);
  }
  try {
    Json result;
    {
      // The document is given back before the reply goes, so that `daemon/stats` is never behind.
      Call call(server_, *this, task.message.body, task.state);
      result = task.handle(call);
    }
    std::string reply = task.wants_reply() ? result_text(task.message.id, result) : "";
    if (task.may_answer() && task.wants_reply()) answer(task, std::move(reply));
  } catch (const Restart&) {
    return false;
  } catch (const std::exception&) {
    if (task.may_answer()) refuse(task, current_error());
  }
  return true;
}

void Connection::answer(Task& task, std::string text) {
  if (!task.batch) return channel_->send(std::move(text));
  std::exchange(task.batch, nullptr)->put(task.slot, task.message.id, std::move(text));
}

void Connection::refuse(Task& task, const RpcError& error) {
  if (task.wants_reply()) return answer(task, error_text(task.message.id, error));
  // Editors send many notifications that a server is free to ignore.
  const bool is_routine = error.code() == ErrorCode::kMethodNotFound || task.state.cancelled;
  log(is_routine ? LogLevel::kDebug : LogLevel::kWarning,
      "ignored " + task.message.method + ": " + error.what());
}

void Connection::cancel(Task& task) {
  task.state.cancelled = true;
  if (task.claimed.exchange(true)) return;
  refuse(task, task.state.cancellation());
}

void Connection::cancel(const Json& request_id) {
  const MutexLock lock(mutex_);
  const auto [first, last] = requests_.equal_range(request_id.dump());
  for (auto request = first; request != last; ++request) cancel(*request->second);
}

void Connection::cancel_all() {
  const MutexLock lock(mutex_);
  for (const auto& [id, task] : requests_) cancel(*task);
}

// They change no document, so nothing is lost when no one waits for them.
void Connection::cancel_concurrent() {
  const MutexLock lock(mutex_);
  for (const auto& [id, task] : requests_) {
    if (task->queue.empty()) cancel(*task);
  }
}

void Connection::schedule(const std::string& uri, Json (*handle)(Call&)) {
  const auto task = std::make_shared<Task>();
  task->message = {.kind = Message::kNotification,
                   .method = "scheduled work",
                   .body = Json::Object{{"uri", uri}}};
  task->handle = handle;
  task->queue = queue_of(uri);
  enqueue(task);
}

void Connection::notify(std::string_view method, Json params) {
  channel_->send(notification_text(method, params));
}

void Connection::request(std::string_view method, Json params,
                         std::function<void(const Json&)> on_reply) {
  MutexLock lock(mutex_);
  const int64_t id = next_request_id_++;
  if (on_reply) awaited_.emplace(id, std::move(on_reply));
  if (awaited_.size() > limits::kQueuedRequests) awaited_.erase(awaited_.begin());
  lock.unlock();
  channel_->send(request_text(id, method, params));
}

}  // namespace hlod
