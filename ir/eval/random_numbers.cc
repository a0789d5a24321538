// The random opcodes. HLO leaves their bits to the backend, so ours are no other backend's.
#include <cmath>
#include <numbers>

#include "ir/eval/element.h"
#include "ir/eval/interpreter.h"
#include "ir/eval/operation.h"
#include "ir/eval/sample_values.h"

namespace hlod::eval {
namespace {

// By the method of Box and Muller.
double standard_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.unit()));
  return radius * std::cos(2 * std::numbers::pi * random.unit());
}

Literal random_bits(const Shape& shape, Random& random) {
  Literal array(shape);
  for (std::byte& byte : array.bytes()) byte = static_cast<std::byte>(random.bits());
  normalize_narrow_elements(array);
  return array;
}

}  // namespace

Literal run_rng(const Operation& op) {
  if (op.operands.size() != 2) throw Error("it needs two operands");
  Random random(op.interpreter.context().next_seed("rng"));
  const bool is_normal = op.attributes().text(Attr::kDistribution) == "rng_normal";
  const double a = op.operand(0).real(0), b = op.operand(1).real(0);
  const auto low = static_cast<uint64_t>(op.operand(0).integer(0));
  const uint64_t range = static_cast<uint64_t>(op.operand(1).integer(0)) - low;
  Literal result(op.shape);
  for (int64_t i = 0; i < op.shape.element_count(); ++i) {
    if (is_normal) {
      result.set_real(i, a + b * standard_normal(random));
    } else if (is_float(op.shape.type())) {
      result.set_real(i, a + (b - a) * random.unit());
      if (result.real(i) >= b) result.set_real(i, a);  // Rounding must not reach the limit.
    } else {
      result.set_integer(i, static_cast<int64_t>(low + (range == 0 ? 0 : random.bits() % range)));
    }
  }
  return result;
}

Literal run_rng_bit_generator(const Operation& op) {
  uint64_t seed = 0;
  for (const std::byte byte : op.operand(0).bytes())
    seed = Random(seed).bits() + static_cast<uint64_t>(byte);
  Random random(seed);
  return build_value(op.shape, [&](const Shape& shape) { return random_bits(shape, random); });
}

Literal run_rng_get_and_update_state(const Operation& op) {
  if (!op.shape.is_array()) throw Error("its result must be an array");
  Literal state(op.shape);
  const uint64_t counter =
      op.interpreter.context().advance_rng_state(op.attributes().integer(Attr::kDelta));
  state.set_integer(0, static_cast<int64_t>(counter));
  return state;
}

}  // namespace hlod::eval
