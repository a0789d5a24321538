#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "protocol/event_loop.h"
#include "support/mutex.h"
#include "support/threads.h"

namespace hlod {

// Runs jobs in named queues: those of one queue in order, and no queue holding up another.
//
// Most jobs take microseconds, less than it costs to hand them to another thread. So one thread,
// the leader, both waits for input and runs the jobs. A second one watches it. When a job outlasts
// a time slice the watcher becomes the leader, and the old leader just finishes that job.
class Scheduler {
 public:
  using Job = std::function<void()>;  // It must not throw.

  // If `synchronous`, there is only the leader, and so the order of all jobs is reproducible.
  Scheduler(EventLoop& loop, bool synchronous) : loop_(loop), synchronous_(synchronous) {}
  ~Scheduler();

  // Any thread may call these.
  void post(const std::string& queue, Job job);
  // Runs the job in a queue of its own, once everything that is now in `queues` has run.
  void post_after(const std::vector<std::string>& queues, Job job);
  void stop();

  // Runs the event loop and the jobs until `stop`. False if some job then outlasted `grace`.
  bool run(std::chrono::milliseconds grace);

 private:
  using Queues = std::map<std::string, std::list<Job>>;

  void enqueue(const std::string& queue, Job job) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void find_watcher() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void serve();
  void watch(MutexLock& lock) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void lead() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void run_next_job() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void wake_leader() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  EventLoop& loop_;
  const bool synchronous_;
  Mutex mutex_;
  Queues queues_ ABSL_GUARDED_BY(mutex_);  // Each has a job that is ready or running.
  std::deque<Queues::iterator> ready_ ABSL_GUARDED_BY(mutex_);  // They take turns, a job at a time.
  uint64_t jobs_started_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t unnamed_queues_ ABSL_GUARDED_BY(mutex_) = 0;

  std::vector<ServiceThread> threads_ ABSL_GUARDED_BY(mutex_);
  std::thread::id leader_ ABSL_GUARDED_BY(mutex_);
  size_t spare_threads_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t ended_threads_ ABSL_GUARDED_BY(mutex_) = 0;
  bool leader_is_busy_ ABSL_GUARDED_BY(mutex_) = false;
  bool leader_is_waiting_ ABSL_GUARDED_BY(mutex_) = false;
  bool has_watcher_ ABSL_GUARDED_BY(mutex_) = false;
  bool watcher_is_asleep_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;
  std::condition_variable watcher_, spare_, ending_;
};

}  // namespace hlod
