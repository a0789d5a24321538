#include "plugins/host/api/buffer_guard.h"

#include <algorithm>

#include "analysis/flow/call_graph.h"
#include "analysis/flow/forwarding.h"
#include "analysis/flow/in_place.h"
#include "plugins/host/api/equivalence.h"

namespace hlod {
namespace {

// How many instructions, or levels of tuples, one question may visit.
constexpr size_t kGuardReach = 64;
constexpr int kGuardTupleDepth = 3;

constexpr uint8_t kHoldsSpecialBuffer = BufferRoles::kShared | BufferRoles::kOutput;

// Looks through bitcasts, and elements of a tuple that is built on the spot.
InstructionId underlying(const Module& module, InstructionId id) {
  for (size_t step = 0; step < kGuardReach; ++step) {
    const Instruction& instruction = module[id];
    if (instruction.opcode == Opcode::kBitcast) {
      id = instruction.operands[0];
      continue;
    }
    if (instruction.opcode != Opcode::kGetTupleElement) break;
    const Instruction& tuple = module.operand(id, 0);
    const auto index = static_cast<size_t>(instruction.attributes.integer(Attr::kIndex));
    if (tuple.opcode != Opcode::kTuple || index >= tuple.operands.size()) break;
    id = tuple.operands[index];
  }
  return id;
}

// Its result is an array in a buffer that is made for it.
bool allocates_its_result(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return instruction.shape.is_array() && opcode != Opcode::kParameter &&
         opcode != Opcode::kConstant && opcode != Opcode::kAsyncDone && !is_control_flow(opcode) &&
         !only_forwards(instruction);
}

bool works_elementwise(const Instruction& instruction) {
  return info(instruction.opcode).is(OpcodeInfo::kElementwise);
}

bool is_constant_or_its_broadcast(const Module& module, InstructionId id) {
  if (module[id].opcode == Opcode::kBroadcast) id = module[id].operands[0];
  return module[id].opcode == Opcode::kConstant;
}

// A backend may give the tuple itself a buffer, which a loop or a caller then writes.
bool is_only_unpacked(const Module& module, InstructionId tuple) {
  return !module.is_root(tuple) && std::ranges::none_of(module.uses(tuple), [&](const Use& use) {
    return is_control_flow(module[use.user].opcode);
  });
}

}  // namespace

BufferGuard::Verdict BufferGuard::judge(InstructionId old, InstructionId replacement,
                                        const std::vector<InstructionId>& built) const {
  const Instruction &from = module_[old], &to = module_[replacement];
  const std::span<const Use> callers = module_.callers(module_.parent(old));
  if (!callers.empty() && module_[callers[0].user].opcode == Opcode::kFusion) {
    return judge_within_fusion(old, replacement, built, callers[0].user);
  }
  if (!keeps_order(old, replacement)) return kUnsafe;
  if (hold_same_buffers(old, replacement, kGuardTupleDepth)) {
    return !from.shape.is_tuple() || is_only_unpacked(module_, old) ? kSafe : kUnsafe;
  }
  if (!reads_in_time(old, built)) return kUnsafe;

  const bool is_overwritten = built.empty() && roles_.has(replacement, BufferRoles::kOverwritten);
  if (!is_overwritten && !roles_.has(old, kHoldsSpecialBuffer)) return kSafe;
  if (built.empty() ? may_take_over(old, replacement) : allocates_its_result(to)) return kSafe;

  // A copy is no gain over a copy, a constant, a view or an update in place.
  const bool is_worth_a_copy = allocates_its_result(from) && from.opcode != Opcode::kCopy &&
                               updated_operand_count(from) == 0;
  if (is_overwritten && !(may_read(old, replacement) && from.shape == to.shape)) return kUnsafe;
  return is_worth_a_copy ? kNeedsCopy : kUnsafe;
}

// Nothing within a fusion has a buffer. But its body decides which operands it updates in place,
// and whether it can write its result over an operand that it reads.
BufferGuard::Verdict BufferGuard::judge_within_fusion(InstructionId old, InstructionId replacement,
                                                      const std::vector<InstructionId>& built,
                                                      InstructionId fusion) const {
  const Instruction& source = module_[underlying(module_, replacement)];
  const auto has_user = [&](auto predicate) {
    return std::ranges::any_of(module_.uses(old), predicate);
  };
  const bool is_in_tuple =
      has_user([&](const Use& use) { return module_[use.user].opcode == Opcode::kTuple; });
  const bool may_be_updated = has_user([&](const Use& use) {
    const Instruction& user = module_[use.user];
    return use.index < updated_operand_count(user) ||
           (user.opcode == Opcode::kBitcast && !module_.is_root(use.user));
  });
  const bool is_output = module_.is_root(old) || is_in_tuple;
  if ((is_output && updated_operand_count(source) > 0) ||
      (may_be_updated && source.opcode == Opcode::kParameter))
    return kUnsafe;

  const bool may_write_what_it_reads =
      roles_.has(fusion, BufferRoles::kPlaced) &&
      std::ranges::any_of(module_[fusion].operands, [&](InstructionId operand) {
        return roles_.has(operand, BufferRoles::kOverwritten);
      });
  if (may_write_what_it_reads && !reads_same_elements(old, replacement, built)) return kUnsafe;

  // Backends compute each output by an instruction of its own.
  const bool computes_nothing =
      source.opcode == Opcode::kParameter || source.opcode == Opcode::kConstant;
  if (!is_output || !(computes_nothing || (is_in_tuple && built.empty()))) return kSafe;
  const Instruction& from = module_[old];
  return computes_nothing && from.shape.is_array() && from.opcode != Opcode::kCopy &&
                 from.opcode != Opcode::kConstant
             ? kNeedsCopy
             : kUnsafe;
}

// Whether each element of the replacement comes from elements that the old instruction read for it.
bool BufferGuard::reads_same_elements(InstructionId old, InstructionId replacement,
                                      const std::vector<InstructionId>& built) const {
  if (updated_operand_count(module_[old]) > 0) return false;
  if (std::ranges::equal(module_[old].operands, module_[replacement].operands) &&
      same_operation(module_, old, replacement))
    return true;
  std::vector<InstructionId> in_step = {old};
  for (size_t i = 0; i < in_step.size() && i < kGuardReach; ++i) {
    const Instruction& instruction = module_[in_step[i]];
    if (works_elementwise(instruction))
      in_step.insert(in_step.end(), instruction.operands.begin(), instruction.operands.end());
  }
  const auto is_known = [&](InstructionId id) {
    return is_constant_or_its_broadcast(module_, id) || std::ranges::count(in_step, id) != 0 ||
           std::ranges::count(built, id) != 0;
  };
  return is_known(replacement) && std::ranges::all_of(built, [&](InstructionId id) {
           return is_constant_or_its_broadcast(module_, id) ||
                  (works_elementwise(module_[id]) &&
                   std::ranges::all_of(module_[id].operands, is_known));
         });
}

bool BufferGuard::hold_same_buffers(InstructionId a, InstructionId b, int depth) const {
  a = underlying(module_, a);
  b = underlying(module_, b);
  if (a == b) return true;
  const Instruction &x = module_[a], &y = module_[b];
  if (depth == 0 || (x.opcode != Opcode::kTuple && x.opcode != Opcode::kGetTupleElement)) {
    return false;
  }
  const auto same = [&](InstructionId i, InstructionId j) {
    return hold_same_buffers(i, j, depth - 1);
  };
  if (x.opcode == y.opcode && x.attributes.ints(Attr::kIndex) == y.attributes.ints(Attr::kIndex) &&
      std::ranges::equal(x.operands, y.operands, same)) {
    return true;
  }
  // A tuple of all the elements of `b`.
  int64_t index = 0;
  return x.opcode == Opcode::kTuple && std::ranges::all_of(x.operands, [&](InstructionId id) {
           const Instruction& element = module_[id];
           return element.opcode == Opcode::kGetTupleElement &&
                  element.attributes.integer(Attr::kIndex) == index++ &&
                  same(element.operands[0], b);
         });
}

// What the old instruction read is intact where it stood.
bool BufferGuard::may_read(InstructionId old, InstructionId operand) const {
  const Instruction& reader = module_[old];
  return !only_forwards(reader) && reader.operands.size() <= kGuardReach &&
         std::ranges::count(reader.operands, operand) != 0;
}

bool BufferGuard::reads_in_time(InstructionId old, const std::vector<InstructionId>& built) const {
  const Instruction& from = module_[old];
  for (const InstructionId id : built) {
    const Instruction& reader = module_[id];
    for (size_t i = 0; i < reader.operands.size(); ++i) {
      const InstructionId operand = reader.operands[i];
      if (!roles_.has(operand, BufferRoles::kOverwritten)) continue;
      if (only_forwards(reader) || !may_read(old, operand)) return false;
      if (id != built[0] || !roles_.has(old, BufferRoles::kPlaced)) continue;
      // It may be writing over this very operand.
      const bool goes_in_step = works_elementwise(reader) && module_[operand].shape == reader.shape;
      const bool updates_as_before = reader.opcode == from.opcode &&
                                     static_cast<int64_t>(i) < updated_operand_count(from) &&
                                     from.operands[i] == operand;
      if (!goes_in_step && !updates_as_before) return false;
    }
  }
  return true;
}

// Whether an existing array can become the output, or the start of an update, that `old` was.
bool BufferGuard::may_take_over(InstructionId old, InstructionId existing) const {
  if (roles_.has(old, BufferRoles::kPlaced) || !allocates_its_result(module_[existing]) ||
      roles_.has(existing, BufferRoles::kOverwritten | BufferRoles::kOutput)) {
    return false;
  }
  if (!roles_.has(old, BufferRoles::kOverwritten)) return true;
  return !roles_.has(existing, BufferRoles::kPlaced) && !only_forwards(module_[old]) &&
         !module_.uses(existing).empty() &&
         std::ranges::all_of(module_.uses(existing),
                             [&](const Use& use) { return use.user == old; });
}

absl::flat_hash_set<InstructionId> BufferGuard::near_dependencies(InstructionId id) const {
  absl::flat_hash_set<InstructionId> found = {id};
  std::vector<InstructionId> queue = {id};
  for (size_t i = 0; i < queue.size() && i < kGuardReach; ++i) {
    const auto& operands = module_[queue[i]].operands;
    // A wide tuple further up is not searched on behalf of each of its users.
    if (i > 0 && operands.size() > kGuardReach) continue;
    for (const InstructionId operand : operands) {
      if (found.insert(operand).second) queue.push_back(operand);
    }
  }
  return found;
}

// Every access that the old instruction waited for, its replacement must wait for too.
bool BufferGuard::keeps_order(InstructionId old, InstructionId replacement) const {
  if (!roles_.has(old, BufferRoles::kBeforeWrite) || !roles_.has(old, BufferRoles::kAfterAccess)) {
    return true;
  }
  absl::flat_hash_set<InstructionId> settled = near_dependencies(replacement);
  std::vector<InstructionId> pending(module_[old].operands.begin(), module_[old].operands.end());
  for (size_t budget = kGuardReach; !pending.empty();) {
    const InstructionId id = pending.back();
    pending.pop_back();
    if (!roles_.has(id, BufferRoles::kAfterAccess) || !settled.insert(id).second) continue;
    const auto& operands = module_[id].operands;
    const std::span<const InstructionId> earlier = module_.control_predecessors(id);
    const size_t edges = operands.size() + earlier.size();
    if (roles_.has(id, BufferRoles::kAccess) || edges > budget) return false;
    budget -= edges;
    pending.insert(pending.end(), operands.begin(), operands.end());
    pending.insert(pending.end(), earlier.begin(), earlier.end());
  }
  return true;
}

void BufferGuard::note_replacement(InstructionId old, InstructionId replacement,
                                   const std::vector<InstructionId>& built) {
  for (const InstructionId id : built) roles_.add(id, roles_.of(old) & BufferRoles::kOrdering);
  roles_.add(replacement, roles_.of(old));
}

void BufferGuard::note_clone(InstructionId clone, InstructionId original, InstructionId before) {
  // Within one computation, a clone gets its roles from the instruction that it replaces.
  if (module_.parent(clone) == module_.parent(original)) return;
  roles_.add(clone, roles_.of(original));
  if (before) roles_.add(clone, roles_.of(before) & BufferRoles::kOrdering);
}

}  // namespace hlod
