#include "cli/bazel/worker.h"

#include <unistd.h>

#include <array>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/strand.hpp>
#include <atomic>
#include <list>
#include <optional>
#include <utility>

#include "protocol/bazel_worker.h"
#include "support/error.h"
#include "support/io/files.h"
#include "support/mutex.h"
#include "support/threads.h"
#include "support/unicode.h"

namespace hlod {
namespace {

// One request. It has no cache, so that it reads nothing but its inputs.
class Action final : public Environment {
 public:
  Action(WorkRequest request, Environment& process)
      : request_(std::move(request)), process_(process) {}

  int64_t id() const { return request_.id; }
  void cancel() { is_cancelled_ = true; }

  WorkResponse run(std::vector<std::string> words, CommandLineRunner run_words) {
    words.insert(words.end(), request_.arguments.begin(), request_.arguments.end());
    const ExitStatus status = is_cancelled_ ? kFailure : run_words(words, *this);
    if (is_cancelled_) return {.id = id(), .was_cancelled = true};
    return {.id = id(), .exit_code = status, .output = std::move(output_)};
  }

  // Bazel shows the response on its terminal.
  void emit(Content /*content*/, std::string_view bytes) override { output_ += printable(bytes); }
  void write(const std::string& path, std::string_view bytes) override {
    if (!is_cancelled_) Environment::write(path, bytes);
  }
  std::string directory() const override {
    const std::string& sandbox = request_.sandbox_directory;
    return sandbox.empty() ? process_.directory() : process_.resolve(sandbox);
  }
  std::string standard_input() override {
    throw Error("a worker's standard input carries its requests: name a file instead");
  }
  Attachments& services() override { return process_.services(); }

 private:
  const WorkRequest request_;
  Environment& process_;
  std::atomic<bool> is_cancelled_ = false;
  std::string output_;
};

// Gives each request exactly one response, after which it touches the request's files no more.
class Worker {
 public:
  Worker(const std::vector<std::string>& first_words, CommandLineRunner run, Environment& process)
      : first_words_(first_words), run_(run), process_(process) {
    // More than the cores, since a request may wait for a plugin's process.
    while (threads_.size() < 2 * core_count()) {
      threads_.emplace_back("bazel", [this] { queue_.run(); });
    }
  }
  ~Worker() { drain(); }

  void accept(WorkRequest request) {
    const MutexLock lock(mutex_);
    if (request.cancel) {
      for (Action& action : unanswered_) {
        if (action.id() == request.id) action.cancel();
      }
      return;
    }
    const auto action = unanswered_.emplace(unanswered_.end(), std::move(request), process_);
    const auto task = [this, action] { answer(action); };
    if (action->id() == 0) {
      asio::post(in_order_, task);
    } else {
      asio::post(queue_, task);
    }
  }

  ExitStatus finish() {
    drain();
    const MutexLock lock(output_mutex_);
    if (!failure_.empty()) throw Error(failure_);
    return kSuccess;
  }

 private:
  void drain() {
    keeps_waiting_.reset();
    for (ServiceThread& thread : threads_) thread.join();
  }

  void answer(std::list<Action>::iterator action) {
    const std::string response = encode(action->run(first_words_, run_));
    {
      const MutexLock lock(mutex_);
      unanswered_.erase(action);
    }
    // Under a lock of its own, so that requests are read even while nobody reads the responses.
    const MutexLock lock(output_mutex_);
    try {
      process_.out(response, Content::kData);
    } catch (const Error& error) {
      failure_ = error.what();
    }
  }

  const std::vector<std::string>& first_words_;
  const CommandLineRunner run_;
  Environment& process_;
  Mutex mutex_, output_mutex_;
  std::list<Action> unanswered_ ABSL_GUARDED_BY(mutex_);
  std::string failure_ ABSL_GUARDED_BY(output_mutex_);
  asio::io_context queue_;
  asio::strand<asio::io_context::executor_type> in_order_{queue_.get_executor()};
  // Declared in this order so that the threads end even if the constructor fails.
  std::vector<ServiceThread> threads_;
  asio::executor_work_guard<asio::io_context::executor_type> keeps_waiting_{queue_.get_executor()};
};

}  // namespace

ExitStatus serve_bazel(const std::vector<std::string>& first_words, CommandLineRunner run,
                       Environment& process) {
  Worker worker(first_words, run, process);
  WorkRequestReader reader;
  std::array<char, size_t{1} << 16> block;
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(STDIN_FILENO, block.data(), block.size()))) {
    if (count < 0) throw_system_error("cannot read standard input");
    reader.feed({block.data(), static_cast<size_t>(count)});
    while (std::optional<WorkRequest> request = reader.next()) worker.accept(std::move(*request));
  }
  if (reader.is_within_request()) throw Error("standard input ends within a work request");
  return worker.finish();
}

}  // namespace hlod
