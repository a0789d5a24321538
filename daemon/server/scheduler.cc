#include "daemon/server/scheduler.h"

#include <memory>
#include <system_error>
#include <utility>

#include "support/io/log.h"

namespace hlod {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kSlice(3);
constexpr int kQuietSlicesBeforeSleep = 100;
constexpr size_t kMostThreads = 128;

}  // namespace

Scheduler::~Scheduler() {
  stop();
  for (ServiceThread& thread : threads_) thread.join();
}

void Scheduler::post(const std::string& queue, Job job) {
  const MutexLock lock(mutex_);
  enqueue(queue, std::move(job));
}

void Scheduler::post_after(const std::vector<std::string>& queues, Job job) {
  const MutexLock lock(mutex_);
  const std::string own = '\0' + std::to_string(++unnamed_queues_);
  if (queues.empty()) return enqueue(own, std::move(job));
  auto barrier = std::make_shared<std::pair<size_t, Job>>(queues.size(), std::move(job));
  for (const std::string& queue : queues) {
    enqueue(queue, [this, own, barrier] {
      const MutexLock arrival(mutex_);
      if (--barrier->first == 0) enqueue(own, std::move(barrier->second));
    });
  }
}

void Scheduler::enqueue(const std::string& queue, Job job) {
  const auto [entry, is_new] = queues_.try_emplace(queue);
  entry->second.push_back(std::move(job));
  if (is_new) ready_.push_back(entry);
  wake_leader();
}

void Scheduler::wake_leader() {
  if (!leader_is_waiting_ || leader_ == std::this_thread::get_id()) return;
  leader_is_waiting_ = false;
  loop_.post([] {});
}

void Scheduler::stop() {
  const MutexLock lock(mutex_);
  stopped_ = true;
  wake_leader();
  for (std::condition_variable* waiters : {&watcher_, &spare_, &ending_}) waiters->notify_all();
}

bool Scheduler::run(std::chrono::milliseconds grace) {
  MutexLock lock(mutex_);
  threads_.emplace_back("scheduler", [this] { serve(); });
  while (!stopped_) ending_.wait(lock.native());
  return ending_.wait_for(lock.native(), grace, [&] {
    mutex_.assume_held();
    return ended_threads_ == threads_.size();
  });
}

// If no thread can be started, the first whose slow job ends becomes the watcher.
void Scheduler::find_watcher() {
  if (spare_threads_ > 0) return spare_.notify_one();
  if (synchronous_ || threads_.size() == kMostThreads) return;
  try {
    threads_.emplace_back("scheduler", [this] { serve(); });
  } catch (const std::system_error& error) {
    log(LogLevel::kWarning, std::string("cannot start a thread: ") + error.what());
  }
}

void Scheduler::serve() {
  MutexLock lock(mutex_);
  while (!stopped_) {
    if (has_watcher_) {
      ++spare_threads_;
      spare_.wait(lock.native());
      --spare_threads_;
      continue;
    }
    has_watcher_ = true;
    watch(lock);
    has_watcher_ = false;
    if (stopped_) break;
    find_watcher();
    lead();
  }
  ++ended_threads_;
  ending_.notify_all();
}

// Returns when it is time to take over.
void Scheduler::watch(MutexLock& lock) {
  for (int quiet = 0; !stopped_ && leader_ != std::thread::id();) {
    const uint64_t seen = jobs_started_;
    watcher_is_asleep_ = quiet >= kQuietSlicesBeforeSleep;
    if (watcher_is_asleep_) {
      watcher_.wait(lock.native());
    } else {
      watcher_.wait_for(lock.native(), kSlice);
    }
    if (jobs_started_ == seen && leader_is_busy_) return;
    quiet = jobs_started_ == seen ? quiet + 1 : 0;
  }
}

void Scheduler::lead() {
  leader_ = std::this_thread::get_id();
  leader_is_busy_ = false;
  Clock::time_point polled;
  while (!stopped_ && leader_ == std::this_thread::get_id()) {
    if (!ready_.empty() && Clock::now() - polled < kSlice) {
      run_next_job();
      continue;
    }
    const bool is_idle = leader_is_waiting_ = ready_.empty();
    mutex_.unlock();
    is_idle ? loop_.wait() : loop_.poll();
    mutex_.lock();
    leader_is_waiting_ = false;
    polled = Clock::now();
  }
}

void Scheduler::run_next_job() {
  const Queues::iterator queue = ready_.front();
  ready_.pop_front();
  Job job = std::move(queue->second.front());
  queue->second.pop_front();
  ++jobs_started_;
  leader_is_busy_ = true;
  if (std::exchange(watcher_is_asleep_, false)) watcher_.notify_one();

  mutex_.unlock();
  job();
  job = nullptr;  // What it holds may take long to free.
  mutex_.lock();

  if (leader_ == std::this_thread::get_id()) leader_is_busy_ = false;
  if (queue->second.empty()) {
    queues_.erase(queue);
  } else {
    ready_.push_back(queue);
    wake_leader();
  }
}

}  // namespace hlod
