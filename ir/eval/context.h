// What lies outside the module while it runs: the limits, the queues and the source of chance.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ir/core/literal.h"
#include "support/error.h"

namespace hlod {

struct EvaluationLimits {
  int64_t steps = int64_t{1} << 32;  // Roughly, operations on single elements.
  int64_t bytes = int64_t{4} << 30;  // Alive at once.
};

// What the elements of a value take, however its layout would pad them.
double value_bytes(const Shape& shape);

// Counts against the limits, and throws Error before one is passed. Amounts are doubles, so that
// callers can multiply sizes without a thought for overflow.
class Budget {
 public:
  explicit Budget(EvaluationLimits limits) : limits_(limits) {}
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;

  void spend(double steps) {
    steps_ += steps;
    if (steps_ > static_cast<double>(limits_.steps)) fail_steps();
  }
  // That so much more would fit. For what lives no longer than one instruction.
  void require(double bytes) const;
  void hold(double bytes);
  void release(double bytes) { bytes_ -= bytes; }

  double steps_spent() const { return steps_; }

 private:
  [[noreturn]] void fail_steps() const;

  EvaluationLimits limits_;
  double steps_ = 0, bytes_ = 0;
};

// A value that passed through a queue.
struct Effect {
  std::string queue;  // "infeed", "outfeed", "send.3" or "recv.3", where 3 is the channel.
  Literal value;
  friend bool operator==(const Effect&, const Effect&) = default;
};

class EvaluationContext {
 public:
  explicit EvaluationContext(EvaluationLimits limits = {}, uint64_t seed = 0)
      : budget_(limits), seed_(seed) {}

  Budget& budget() { return budget_; }
  const std::vector<Effect>& effects() const { return effects_; }

  // Gives infeed its arrays, tuples in depth-first order, in place of seeded ones.
  using ArraySource = std::function<Literal(const Shape&)>;
  void supply_infeed(ArraySource source) { infeed_ = std::move(source); }

  // The nth value of a queue depends on the seed, the queue and n alone.
  Literal take(const std::string& queue, const Shape& shape);
  void put(const std::string& queue, Literal value);
  // Another number each time, independent of other streams.
  uint64_t next_seed(const std::string& stream);
  // The counter of `rng-get-and-update-state`, before `delta` is added.
  uint64_t advance_rng_state(uint64_t delta);

 private:
  Budget budget_;
  uint64_t seed_;
  uint64_t rng_state_ = 0;
  std::map<std::string, uint64_t> stream_positions_;
  ArraySource infeed_;
  std::vector<Effect> effects_;
};

}  // namespace hlod
