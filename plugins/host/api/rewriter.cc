#include "plugins/host/api/rewriter.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "ir/core/limits.h"
#include "plugins/host/api/ir_invariants.h"
#include "plugins/host/api/markers.h"
#include "plugins/host/api/ordering.h"
#include "support/error.h"

namespace hlod {
namespace {

std::vector<InstructionId> copy_of(std::span<const InstructionId> ids) {
  return {ids.begin(), ids.end()};
}

// Such a callee has no other caller, and goes with this one.
bool owns(Opcode caller, const Computation& callee) {
  return callee.is_implicit || caller == Opcode::kFusion || caller == Opcode::kAsyncStart;
}

bool continues_a_chain(Opcode opcode) {
  return continues_async(opcode) || opcode == Opcode::kCopyDone;
}

}  // namespace

void check_operand_number(const Module& module, InstructionId id, size_t index) {
  const size_t count = module[id].operands.size();
  if (index < count) return;
  throw Error(absl::StrCat("asked for operand ", index, " of ", quoted_name(module, id),
                           ", which has ", count));
}

BufferGuard* Rewriter::guard() {
  if (stage_ != Stage::kLate) return nullptr;
  if (!guard_) guard_.emplace(analyses_());
  return &*guard_;
}

InstructionId Rewriter::add(ComputationId computation, Instruction instruction,
                            InstructionId before) {
  const bool is_guarded = guard() != nullptr;
  check_form(instruction);
  if (before) require_in(module_, before, computation);
  for (const InstructionId operand : instruction.operands) {
    require_in(module_, operand, computation);
  }
  for (ComputationId& callee : instruction.callees)
    callee = adopt_callee(callee, instruction.opcode, computation);
  effects_.notice(instruction);
  instruction.name = module_.unused_name(
      instruction.name.empty() ? name_of(instruction.opcode) : std::string_view(instruction.name));
  const InstructionId id = module_.add(computation, std::move(instruction), before);
  for (const InstructionId operand : module_[id].operands) place_ahead(module_, operand, id);
  if (!module_[computation].root) module_.set_root(computation, id);
  created_.insert(id);
  if (is_guarded) unattached_.insert(id);
  return id;
}

void Rewriter::store(InstructionId id, Instruction instruction) {
  check_form(instruction);
  const std::vector<ComputationId> owned = owned_callees(id);
  for (const InstructionId operand : instruction.operands) place_ahead(module_, operand, id);
  for (size_t i = 0; i < instruction.callees.size(); ++i) {
    ComputationId& callee = instruction.callees[i];
    if (callee != module_[id].callees[i])
      callee = adopt_callee(callee, instruction.opcode, module_.parent(id));
  }
  effects_.notice(module_[id]);
  effects_.notice(instruction);
  module_.update(id, std::move(instruction));
  drop_uncalled(owned);
}

ComputationId Rewriter::adopt_callee(ComputationId callee, Opcode caller, ComputationId place) {
  if (module_.size(callee) == 0) throw Error("called '" + module_[callee].name + "' while empty");
  if (owns(caller, module_[callee]) && !module_.callers(callee).empty()) callee = clone(callee);
  place_ahead(module_, callee, place);
  return callee;
}

std::vector<ComputationId> Rewriter::owned_callees(InstructionId id) const {
  std::vector<ComputationId> owned;
  for (const ComputationId callee : module_[id].callees) {
    if (owns(module_[id].opcode, module_[callee])) owned.push_back(callee);
  }
  return owned;
}

void Rewriter::set_operand(InstructionId id, size_t index, InstructionId operand) {
  check_operand_number(module_, id, index);
  if (module_[id].operands[index] == operand) return;
  place_ahead(module_, operand, id);
  module_.set_operand(id, static_cast<uint32_t>(index), operand);
}

void Rewriter::set_root(ComputationId id, InstructionId root) {
  require_in(module_, root, id);
  if (module_[id].root != root) module_.set_root(id, root);
}

void Rewriter::add_control_edge(InstructionId from, InstructionId to) {
  std::vector<InstructionId> predecessors = copy_of(module_.control_predecessors(to));
  if (std::ranges::count(predecessors, from) != 0) return;
  place_ahead(module_, from, to);
  // The text can only refer to what has a name.
  if (module_[from].name.empty()) {
    update(from, [&](Instruction& i) { i.name = module_.unused_name(name_of(i.opcode)); });
  }
  predecessors.push_back(from);
  module_.set_control_predecessors(to, std::move(predecessors));
}

void Rewriter::remove_control_edge(InstructionId from, InstructionId to) {
  std::vector<InstructionId> predecessors = copy_of(module_.control_predecessors(to));
  if (std::erase(predecessors, from) == 0) return;
  module_.set_control_predecessors(to, std::move(predecessors));
}

void Rewriter::move(InstructionId id, InstructionId before) {
  if (before) require_in(module_, before, module_.parent(id));
  if (before == id || module_.next(id) == before) return;
  module_.move(id, before);
  check_invariants(module_, {.instructions = {id}});
}

void Rewriter::remove(InstructionId id) {
  if (!module_.uses(id).empty()) {
    throw Error("removed " + quoted_name(module_, id) + " while it still had users");
  }
  if (module_.is_root(id)) throw Error("removed " + quoted_name(module_, id) + ", a root");
  const std::vector<InstructionId> predecessors = copy_of(module_.control_predecessors(id));
  std::vector<InstructionId> successors = copy_of(module_.control_successors(id));
  for (const InstructionId successor : successors) {
    remove_control_edge(id, successor);
    for (const InstructionId predecessor : predecessors) add_control_edge(predecessor, successor);
  }
  erase(id);
}

void Rewriter::erase(InstructionId id) {
  const std::vector<ComputationId> owned = owned_callees(id);
  effects_.notice(module_[id]);
  module_.remove(id);
  drop_uncalled(owned);
}

void Rewriter::drop_uncalled(std::vector<ComputationId> callees) {
  while (!callees.empty()) {
    const ComputationId id = callees.back();
    callees.pop_back();
    if (!module_.contains(id) || !module_.callers(id).empty()) continue;
    for (const InstructionId i : module_.instructions(id)) {
      std::ranges::copy(owned_callees(i), std::back_inserter(callees));
    }
    module_.remove(id);
  }
}

// Apart from its users.
bool Rewriter::is_removable(InstructionId id) {
  return !module_.is_root(id) && module_[id].opcode != Opcode::kParameter &&
         module_.control_predecessors(id).empty() && module_.control_successors(id).empty() &&
         !effects_.of(module_[id]) && obstacle_to(PassAction::kRemove, module_, id).empty();
}

// An asynchronous chain goes whole or not at all.
bool Rewriter::is_dead(InstructionId id) {
  if (!module_.uses(id).empty() || !is_removable(id)) return false;
  while (continues_a_chain(module_[id].opcode)) {
    id = module_[id].operands[0];
    if (module_.uses(id).size() != 1 || !is_removable(id)) return false;
  }
  return true;
}

size_t Rewriter::remove_dead(std::vector<InstructionId> candidates, InstructionId spared) {
  size_t removed = 0;
  while (!candidates.empty()) {
    const InstructionId id = candidates.back();
    candidates.pop_back();
    if (id == spared || !module_.contains(id) || !is_dead(id)) continue;
    candidates.insert(candidates.end(), module_[id].operands.begin(), module_[id].operands.end());
    erase(id);
    ++removed;
  }
  return removed;
}

ComputationId Rewriter::add_computation(std::string_view stem, ComputationId before) {
  if (!before) before = module_.entry();
  return module_.add(Computation{.name = module_.unused_name(stem),
                                 .execution_thread = module_[before].execution_thread},
                     before);
}

ComputationId Rewriter::clone(ComputationId original) {
  if (++clone_depth_ > limits::kCallDepth) throw Error("cloned fusions that are nested too deeply");
  Computation header = module_[original];
  header.name = module_.unused_name(header.name.empty() ? "clone" : header.name);
  header.root = {};
  // Ahead of the original, so that an entry which is merely the last computation stays last.
  const ComputationId copy = module_.add(std::move(header), original);
  absl::flat_hash_map<InstructionId, InstructionId> twin;
  for (const InstructionId id : module_.instructions(original)) {
    Instruction instruction = module_[id];
    for (InstructionId& operand : instruction.operands) operand = twin[operand];
    const InstructionId added = add(copy, std::move(instruction), {});
    twin[id] = added;
    for (const InstructionId from : module_.control_predecessors(id)) {
      add_control_edge(twin[from], added);
    }
  }
  if (module_[original].root) set_root(copy, twin[module_[original].root]);
  --clone_depth_;
  return copy;
}

void Rewriter::remove(ComputationId id) {
  if (id == module_.entry()) throw Error("removed the entry computation");
  if (!module_.callers(id).empty()) {
    throw Error("removed computation '" + module_[id].name + "' while it still had callers");
  }
  drop_uncalled({id});
}

}  // namespace hlod
