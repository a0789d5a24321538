#include "ir/eval/validation/snapshot.h"

#include <utility>

#include "support/reversed.h"

namespace hlod::eval {

struct Snapshot::Undo {
  using Log = Transaction;

  void operator()(const Log::Added& e) const {
    s.copy_.remove(std::exchange(s.instructions_[e.id], {}));
  }
  void operator()(const Log::Updated& e) const {
    s.copy_.update(s.copy_of(e.id), s.translated(e.old));
  }
  void operator()(const Log::OperandSet& e) const {
    s.copy_.set_operand(s.copy_of(e.id), e.index, s.copy_of(e.old));
  }
  void operator()(const Log::ControlSet& e) const { s.restore_control(e.id, e.old); }
  void operator()(const Log::Moved& e) const {
    s.copy_.move(s.copy_of(e.id), s.copy_of(e.old_next));
  }
  void operator()(const Log::Removed& e) const { s.restore(e.id, e.parent, e.old, e.old_next); }
  void operator()(const Log::ComputationAdded& e) const {
    s.copy_.remove(std::exchange(s.computations_[e.id], {}));
  }
  void operator()(const Log::ComputationUpdated& e) const {
    s.copy_.update(s.copy_of(e.id), s.translated(e.old));
  }
  void operator()(const Log::ComputationMoved& e) const {
    s.copy_.move(s.copy_of(e.id), s.copy_of(e.old_next));
  }
  void operator()(const Log::ComputationRemoved& e) const { s.restore(e.id, e.old, e.old_next); }
  void operator()(const Log::EntrySet& e) const { s.copy_.set_entry(s.copy_of(e.old)); }
  void operator()(const Log::HeaderSet& e) const { s.copy_.set_header(*e.old); }

  Snapshot& s;
};

Snapshot::Snapshot(const Module& module, std::span<const Transaction::Entry> later) {
  copy_.set_header(module.header());
  for (const ComputationId computation : module.computations()) {
    restore(computation, module[computation], {});
    for (const InstructionId id : module.instructions(computation)) {
      restore(id, computation, module[id], {});
      restore_control(id, module.control_predecessors(id));
    }
    copy_.set_root(copy_of(computation), copy_of(module[computation].root));
  }
  copy_.set_entry(copy_of(module.entry()));
  for (const Transaction::Entry& entry : reversed(later)) std::visit(Undo{*this}, entry);
}

Instruction Snapshot::translated(Instruction instruction) const {
  for (InstructionId& operand : instruction.operands) operand = copy_of(operand);
  for (ComputationId& callee : instruction.callees) callee = copy_of(callee);
  return instruction;
}

Computation Snapshot::translated(Computation computation) const {
  computation.root = copy_of(computation.root);
  return computation;
}

void Snapshot::restore(InstructionId original, ComputationId parent, const Instruction& instruction,
                       InstructionId before) {
  const InstructionId id = copy_.add(copy_of(parent), translated(instruction), copy_of(before));
  instructions_[original] = id;
  original_instructions_[id] = original;
}

void Snapshot::restore(ComputationId original, Computation computation, ComputationId before) {
  const ComputationId id = copy_.add(translated(std::move(computation)), copy_of(before));
  computations_[original] = id;
  original_computations_[id] = original;
}

void Snapshot::restore_control(InstructionId original,
                               std::span<const InstructionId> predecessors) {
  std::vector<InstructionId> copies;
  for (const InstructionId predecessor : predecessors) copies.push_back(copy_of(predecessor));
  copy_.set_control_predecessors(copy_of(original), std::move(copies));
}

}  // namespace hlod::eval
