#pragma once

#include <atomic>
#include <chrono>
#include <stdexcept>

#include "plugins/host/isolation/limits.h"

namespace hlod {

// Not an Error, so that the evaluator lets it through instead of taking it for a refusal.
class RunStopped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// When a run in this process has to stop: at its time limit, or once it is cancelled.
class Deadline {
 public:
  Deadline(PassLimits limits, const std::atomic<bool>* cancelled)
      : limits_(limits), cancelled_(cancelled) {}

  void check() const {
    if (cancelled_ && *cancelled_) throw RunStopped("was cancelled");
    if (seconds() > static_cast<double>(limits_.seconds))
      throw RunStopped(time_limit_message(limits_));
  }
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  PassLimits limits_;
  const std::atomic<bool>* cancelled_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace hlod
