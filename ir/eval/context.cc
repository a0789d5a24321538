#include "ir/eval/context.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <utility>

#include "ir/eval/sample_values.h"

namespace hlod {

double value_bytes(const Shape& shape) {
  if (shape.is_array())
    return static_cast<double>(shape.element_count() * byte_width(shape.type()));
  double sum = 0;
  for (const Shape& element : shape.elements()) sum += value_bytes(element);
  return sum;
}

void Budget::require(double bytes) const {
  if (bytes_ + bytes <= static_cast<double>(limits_.bytes)) return;
  throw Error(absl::StrFormat("%.0f bytes would be alive, above the memory limit of %d",
                              bytes_ + bytes, limits_.bytes));
}

void Budget::hold(double bytes) {
  require(bytes);
  bytes_ += bytes;
}

void Budget::check_steps() {
  constexpr double kStepsPerReport = 1 << 14;
  const auto limit = static_cast<double>(limits_.steps);
  if (steps_ > limit)
    throw Error(absl::StrFormat("the work is above the limit of %d steps", limits_.steps));
  next_check_ = std::min(limit, steps_ + kStepsPerReport);
  const auto unreported = static_cast<int64_t>(steps_ - reported_steps_);
  reported_steps_ += static_cast<double>(unreported);
  if (limits_.on_progress) limits_.on_progress(unreported);
}

std::string EvaluationContext::on_this_device(const std::string& name) const {
  return devices_.count() == 1 ? name : absl::StrFormat("%s on device %d", name, devices_.current);
}

Literal EvaluationContext::take(const std::string& queue, const Shape& shape) {
  budget_.require(2 * value_bytes(shape));
  Random random(next_seed(queue));
  Literal value = infeed_ && queue == "infeed" ? build_value(shape, infeed_)
                                               : sample_value(shape, Sampling::kOrdinary, random);
  put(queue, value);
  return value;
}

void EvaluationContext::put(const std::string& queue, Literal value) {
  const double bytes = value_bytes(value.shape());
  budget_.spend(bytes);
  budget_.hold(bytes + static_cast<double>(2 * sizeof(Effect) * value.shape().node_count()));
  effects_.push_back({on_this_device(queue), std::move(value)});
}

uint64_t EvaluationContext::next_seed(const std::string& stream) {
  const std::string name = on_this_device(stream);
  uint64_t seed = Random(seed_).bits() + stream_positions_[name]++;
  for (const char c : name) seed = Random(seed).bits() + static_cast<unsigned char>(c);
  return seed;
}

uint64_t EvaluationContext::advance_rng_state(uint64_t delta) {
  uint64_t& state = rng_states_[devices_.current];
  return std::exchange(state, state + delta);
}

}  // namespace hlod
