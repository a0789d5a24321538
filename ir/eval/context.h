// What lies outside the module while it runs: limits, queues, random state and devices.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ir/core/literal.h"
#include "ir/verify/device_counts.h"
#include "support/error.h"

namespace hlod {

// Gets the steps taken since its last call: every few thousand, ahead of a large kernel, and at the
// end. It cancels the evaluation by throwing. What is no `Error` reaches the caller unchanged.
using ProgressCallback = std::function<void(int64_t steps)>;

struct EvaluationLimits {
  int64_t steps = int64_t{1} << 32;  // Roughly, operations on single elements.
  int64_t bytes = int64_t{4} << 30;  // Alive at once.
  ProgressCallback on_progress;
};

// What the elements of a value take, however its layout would pad them.
double value_bytes(const Shape& shape);

// Counts against the limits, and throws Error before one is passed. Amounts are doubles, so that
// callers can multiply sizes without a thought for overflow.
class Budget {
 public:
  explicit Budget(EvaluationLimits limits) : limits_(std::move(limits)) {}
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;

  void spend(double steps) {
    steps_ += steps;
    if (steps_ > next_check_) check_steps();
  }
  // Checks the limit and reports progress now.
  void check_steps();
  // That so much more would fit. For what lives no longer than one instruction.
  void require(double bytes) const;
  void hold(double bytes);
  void release(double bytes) { bytes_ -= bytes; }

  double steps_spent() const { return steps_; }

 private:
  EvaluationLimits limits_;
  double steps_ = 0, bytes_ = 0;
  double reported_steps_ = 0, next_check_ = 0;
};

// A value that passed through a queue.
struct Effect {
  std::string queue;  // "infeed", "outfeed", "send.3" or "recv.3", where 3 is the channel.
  Literal value;
  friend bool operator==(const Effect&, const Effect&) = default;
};

// The devices that run a module. A device's number is replica * partitions + partition.
struct Devices {
  int64_t count() const { return counts.replicas * counts.partitions; }

  DeviceCounts counts;
  int64_t current = 0;
  // Lets one device run collectives alone, as if all the others held the same values as it does.
  bool are_identical = false;
};

class EvaluationContext {
 public:
  explicit EvaluationContext(EvaluationLimits limits = {}, uint64_t seed = 0)
      : budget_(std::move(limits)), seed_(seed) {}

  Budget& budget() { return budget_; }
  Devices& devices() { return devices_; }
  const std::vector<Effect>& effects() const { return effects_; }

  // Gives infeed its arrays, tuples in depth-first order, in place of seeded ones.
  using ArraySource = std::function<Literal(const Shape&)>;
  void supply_infeed(ArraySource source) { infeed_ = std::move(source); }

  // The nth value of a queue depends on the seed, the queue and n alone. Each device has its own.
  Literal take(const std::string& queue, const Shape& shape);
  void put(const std::string& queue, Literal value);
  // Another number each time, independent of other streams.
  uint64_t next_seed(const std::string& stream);
  // The counter of `rng-get-and-update-state`, before `delta` is added.
  uint64_t advance_rng_state(uint64_t delta);

 private:
  std::string on_this_device(const std::string& name) const;

  Budget budget_;
  Devices devices_;
  uint64_t seed_;
  std::map<int64_t, uint64_t> rng_states_;  // By device.
  std::map<std::string, uint64_t> stream_positions_;
  ArraySource infeed_;
  std::vector<Effect> effects_;
};

}  // namespace hlod
