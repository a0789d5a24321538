// Merges instructions that compute the same thing from the same operands.

#include <algorithm>
#include <unordered_map>

#include "hlod/asynchronous.h"
#include "hlod/hlod.h"

namespace hlod::sdk {
namespace {

// An in-place instruction owns its operand's buffer, which merging would share.
bool takes_part_in_place(Instruction instruction) {
  return instruction.is_marked_in_place() ||
         std::ranges::any_of(instruction.users(), &Instruction::is_marked_in_place);
}

bool may_merge(Instruction instruction, bool is_scheduled) {
  switch (instruction.opcode()) {
    case Opcode::kParameter:
    case Opcode::kAfterAll:
    case Opcode::kDomain:
    case Opcode::kOptBarrier:
      return false;
    case Opcode::kCopy:  // Once scheduled, a copy is there to keep two buffers apart.
      if (is_scheduled) return false;
      break;
    default:
      break;
  }
  return !instruction.has_side_effect() && !instruction.has_control_edges() &&
         !instruction.is_collective() && !is_asynchronous(instruction.opcode());
}

// Not maximum and minimum, where the order may pick the sign of a zero.
std::vector<Instruction> canonical_operands(Instruction instruction) {
  std::vector<Instruction> operands = instruction.operands();
  if (instruction.is_commutative() && !instruction.is(Opcode::kMaximum) &&
      !instruction.is(Opcode::kMinimum)) {
    std::ranges::sort(operands, {}, &Instruction::id);
  }
  return operands;
}

void merge_within(Module module, Computation computation) {
  const bool is_scheduled = module.is_scheduled();
  std::unordered_multimap<uint64_t, Instruction> kept;
  for (const Instruction instruction : computation.instructions()) {
    if (!instruction.exists() || !may_merge(instruction, is_scheduled)) continue;
    if (!instruction.same_operation(instruction)) continue;  // An elided constant.
    const std::vector<Instruction> operands = canonical_operands(instruction);
    uint64_t hash = instruction.operation_hash();
    for (const Instruction operand : operands) hash = (hash ^ operand.id()) * 0x9E3779B97F4A7C15;

    const auto [first, last] = kept.equal_range(hash);
    const auto twin = std::find_if(first, last, [&](const auto& entry) {
      return entry.second.same_operation(instruction) &&
             canonical_operands(entry.second) == operands;
    });
    if (twin == last) {
      if (!takes_part_in_place(instruction)) kept.emplace(hash, instruction);
    } else if (!takes_part_in_place(instruction) && instruction.replace_with(twin->second)) {
      module.remark("common-subexpression", instruction, "same as " + twin->second.name());
    }
  }
}

void run(Module module) {
  for (const Computation computation : module.computations()) {
    if (computation.exists()) merge_within(module, computation);
  }
}

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN({.name = "cse",
             .description = "Merges equal instructions with equal operands",
             .run = hlod::sdk::run})
