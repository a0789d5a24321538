#include "analysis/memory/trip_count.h"

#include <algorithm>
#include <charconv>

namespace hlod {
namespace {

std::optional<int64_t> noted_trip_count(std::string_view config) {
  const size_t key = config.find("known_trip_count");
  if (key == std::string_view::npos) return std::nullopt;
  config = config.substr(key, config.find('}', key) - key);
  config.remove_prefix(std::min(config.find_first_of("0123456789"), config.size()));
  int64_t count = 0;  // Which protobuf's JSON leaves out.
  std::from_chars(config.data(), config.data() + config.size(), count);
  return count;
}

std::optional<int64_t> integer_constant(const Instruction& instruction) {
  if (instruction.opcode != Opcode::kConstant || !instruction.shape.is_scalar() ||
      !is_integer(instruction.shape.type()) || instruction.literal->is_elided()) {
    return std::nullopt;
  }
  const int64_t value = instruction.literal->integer(0);
  return value > INT32_MIN && value < INT32_MAX ? std::optional(value) : std::nullopt;
}

// Which element of the loop state it is, or -1.
int64_t state_element(const Module& module, InstructionId id) {
  const bool reads_state = module[id].opcode == Opcode::kGetTupleElement &&
                           module.operand(id, 0).opcode == Opcode::kParameter;
  return reads_state ? module[id].attributes.integer(Attr::kIndex) : -1;
}

InstructionId tuple_element(const Instruction& tuple, int64_t index) {
  const bool has_it = tuple.opcode == Opcode::kTuple && index < std::ssize(tuple.operands);
  return has_it && index >= 0 ? tuple.operands[index] : InstructionId{};
}

}  // namespace

std::optional<int64_t> trip_count(const Module& module, InstructionId loop) {
  if (const auto noted = noted_trip_count(module[loop].attributes.text(Attr::kBackendConfig))) {
    return noted;
  }
  const Instruction& test = module[module[module[loop].while_condition()].root];
  if (test.opcode != Opcode::kCompare || test.attributes.text(Attr::kDirection) != "LT") return {};
  const int64_t counter = state_element(module, test.operands[0]);
  const InstructionId first = tuple_element(module.operand(loop, 0), counter);
  const InstructionId next = tuple_element(module[module[module[loop].while_body()].root], counter);
  if (!first || !next || module[next].opcode != Opcode::kAdd ||
      state_element(module, module[next].operands[0]) != counter) {
    return std::nullopt;
  }
  const auto start = integer_constant(module[first]);
  const auto step = integer_constant(module.operand(next, 1));
  const auto limit = integer_constant(module[test.operands[1]]);
  if (!start || !step || !limit || *step <= 0) return std::nullopt;
  return std::max<int64_t>(0, (*limit - *start + *step - 1) / *step);
}

}  // namespace hlod
