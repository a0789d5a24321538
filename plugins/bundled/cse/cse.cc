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

bool may_merge(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  return opcode != Opcode::kParameter && opcode != Opcode::kAfterAll &&
         opcode != Opcode::kOptBarrier && !is_asynchronous(opcode) &&
         !instruction.has_side_effect() && !instruction.has_control_edges() &&
         !instruction.is_collective() && instruction.allows(Action::kMerge);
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
  const std::vector<Instruction> instructions = computation.instructions();
  const bool has_domains =
      std::ranges::any_of(instructions, [](Instruction i) { return i.is(Opcode::kDomain); });
  std::unordered_multimap<uint64_t, Instruction> kept;
  for (const Instruction instruction : instructions) {
    if (!instruction.exists() || !may_merge(instruction)) continue;
    // Merging two constants could join two domains of sharding.
    if (has_domains && instruction.operand_count() == 0) continue;
    const std::vector<Instruction> operands = canonical_operands(instruction);
    uint64_t hash = instruction.operation_hash();
    for (const Instruction operand : operands) hash = (hash ^ operand.id()) * 0x9E3779B97F4A7C15;

    const auto [first, last] = kept.equal_range(hash);
    const auto twin = std::find_if(first, last, [&](const auto& entry) {
      return entry.second.exists() && entry.second.same_operation(instruction) &&
             canonical_operands(entry.second) == operands;
    });
    if (takes_part_in_place(instruction)) continue;
    if (twin == last) {
      kept.emplace(hash, instruction);
    } else if (instruction.replace_with(twin->second)) {
      module.remark("common-subexpression", instruction, "same as " + twin->second.name());
    } else {
      twin->second = instruction;  // The earlier one is overwritten by now, as a rule.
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
