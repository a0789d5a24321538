#include "analysis/memory/trip_count.h"

#include <algorithm>

#include "analysis/flow/operands.h"
#include "analysis/memory/backend_config.h"

namespace hlod {
namespace {

std::optional<int64_t> noted_trip_count(const Attributes& attributes) {
  if (const auto count = config_integers(attributes, {"known_trip_count", "n"})) {
    return count->size() == 1 && count->front() >= 0 ? std::optional(count->front()) : std::nullopt;
  }
  // Protobuf's JSON leaves out a zero.
  const bool is_zero = config_integers(attributes, {"known_trip_count"}) == Ints{};
  return is_zero ? std::optional<int64_t>(0) : std::nullopt;
}

InstructionId without_copies(const Module& module, InstructionId id) {
  while (module[id].opcode == Opcode::kCopy) id = module[id].operands[0];
  return id;
}

// Small enough for the arithmetic below not to overflow.
std::optional<int64_t> small_constant(const Module& module, InstructionId id) {
  const std::optional<int64_t> value = integer_constant(module[without_copies(module, id)]);
  return value > INT32_MIN && value < INT32_MAX ? value : std::nullopt;
}

// Which element of the loop state it is, or -1.
int64_t counter_element(const Module& module, InstructionId id) {
  return parameter_element(module, without_copies(module, id));
}

InstructionId tuple_element(const Module& module, InstructionId id, int64_t index) {
  const Instruction& tuple = module[id];
  const bool has_it = tuple.opcode == Opcode::kTuple && index < std::ssize(tuple.operands);
  return has_it && index >= 0 ? without_copies(module, tuple.operands[index]) : InstructionId{};
}

}  // namespace

std::optional<int64_t> trip_count(const Module& module, InstructionId loop) {
  if (const auto noted = noted_trip_count(module[loop].attributes)) return noted;
  const Instruction& test = module[module[module[loop].while_condition()].root];
  if (test.opcode != Opcode::kCompare || test.attributes.text(Attr::kDirection) != "LT") return {};
  const int64_t counter = counter_element(module, test.operands[0]);
  const InstructionId first = tuple_element(module, module[loop].operands[0], counter);
  const InstructionId next = tuple_element(module, module[module[loop].while_body()].root, counter);
  if (!first || !next || module[next].opcode != Opcode::kAdd ||
      counter_element(module, module[next].operands[0]) != counter) {
    return std::nullopt;
  }
  const auto start = small_constant(module, first);
  const auto step = small_constant(module, module[next].operands[1]);
  const auto limit = small_constant(module, test.operands[1]);
  if (!start || !step || !limit || *step <= 0) return std::nullopt;
  const ElementType type = module[next].shape.type();
  if (!is_signed_integer(type) && std::min(*start, *limit) < 0)
    return std::nullopt;  // Beyond 2^63.
  const int64_t trips = std::max<int64_t>(0, (*limit - *start + *step - 1) / *step);
  // A counter that wraps around before it reaches the limit goes on.
  const int value_bits = bit_width(type) - (is_signed_integer(type) ? 1 : 0);
  const bool wraps = value_bits < 63 && *start + trips * *step >= int64_t{1} << value_bits;
  return wraps ? std::nullopt : std::optional(trips);
}

}  // namespace hlod
