#include "support/threads.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>

namespace hlod {
namespace {

// Starting a thread and waking a core for it takes a tenth of this or more.
constexpr std::chrono::milliseconds kWorthAThread(1);

std::atomic<size_t> busy_cores = 1;

bool take_spare_core() {
  size_t busy = busy_cores.load();
  while (busy < core_count()) {
    if (busy_cores.compare_exchange_weak(busy, busy + 1)) return true;
  }
  return false;
}

}  // namespace

size_t core_count() {
  static const size_t kCount = std::max(1U, std::thread::hardware_concurrency());
  return kCount;
}

Task::Task(WorkEstimate estimate, std::function<void()> work) : work_(std::move(work)) {
  if (estimate < kWorthAThread || !take_spare_core()) return;
  thread_ = std::thread([this] {
    try {
      std::exchange(work_, nullptr)();
    } catch (...) {
      failure_ = std::current_exception();
    }
    --busy_cores;
  });
}

Task::~Task() {
  if (thread_.joinable()) thread_.join();
}

void Task::wait() {
  if (thread_.joinable()) thread_.join();
  if (work_) std::exchange(work_, nullptr)();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void parallel_for(size_t count, WorkEstimate estimate, absl::FunctionRef<void(size_t)> work,
                  size_t most_threads) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    try {
      for (size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::deque<Task> helpers;
  for (size_t threads = 1; threads < std::min(count, most_threads); ++threads) {
    if (!helpers.emplace_back(estimate / threads, take_turns).is_concurrent()) break;
  }
  take_turns();
  for (Task& helper : helpers) helper.wait();
}

ServiceThread::ServiceThread(const char* name, std::function<void()> serve)
    : thread_([name, serve = std::move(serve)] {
        pthread_setname_np(pthread_self(), name);
        serve();
      }) {}

void ServiceThread::join() {
  if (thread_.joinable()) thread_.join();
}

}  // namespace hlod
