// Every thread of hlod starts here. docs/architecture.md lists them, and what each owns.
//
// Work that computes shares one budget for the process: a thread for each core but the first.
// Where none is spare, or the work is too short to pay for one, the caller does it.
#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <thread>

namespace hlod {

size_t core_count();

// A rough guess at how long some work takes on one core.
using WorkEstimate = std::chrono::duration<double, std::nano>;

// Work that may run beside its owner. The destructor waits for it if it has started.
class Task {
 public:
  Task(WorkEstimate estimate, std::function<void()> work);
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task();

  // Whether it got a thread. If not, the work starts only in `wait`.
  bool is_concurrent() const { return thread_.joinable(); }
  // Returns once the work is done, and throws what that threw.
  void wait();

 private:
  std::function<void()> work_;
  std::exception_ptr failure_;
  std::thread thread_;
};

// Calls `work` with each number below `count`, on the caller's thread and on spare ones, up to
// `most_threads` in all. Numbers are handed out in order, and no more after an exception, which is
// rethrown. `estimate` is for all the calls together.
void parallel_for(size_t count, WorkEstimate estimate, absl::FunctionRef<void(size_t)> work,
                  size_t most_threads = core_count());

// A thread that mostly waits, for requests or for changes on disk, and so is outside the budget.
// Its owner tells it to end; the destructor waits for that.
class ServiceThread {
 public:
  ServiceThread() = default;
  // Debuggers and `top` show the name, of up to 15 characters.
  ServiceThread(const char* name, std::function<void()> serve);

  void join();  // Does nothing if it is not running.

 private:
  std::jthread thread_;
};

}  // namespace hlod
