#pragma once

#include <variant>
#include <vector>

#include "ir/core/module.h"

namespace hlod {

// Logs a module's mutations, and undoes them when it ends uncommitted. Ids survive the undo: none
// is reused while a transaction is open. Transactions nest; an outer one can undo what an inner
// one committed.
class Transaction {
 public:
  explicit Transaction(Module& module);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { undo(); }

  void expect_many_entries();  // A hint.
  bool changed() const { return !log_.empty(); }
  // Either one ends the transaction.
  void commit();
  void undo();

  // clang-format off
  struct Added { InstructionId id; };
  struct Updated { InstructionId id; Instruction old; };
  struct OperandSet { InstructionId id; uint32_t index; InstructionId old; };
  struct ControlSet { InstructionId id; std::vector<InstructionId> old; };
  struct Moved { InstructionId id, old_next; };
  struct Removed { InstructionId id; ComputationId parent; InstructionId old_next; Instruction old; };
  struct ComputationAdded { ComputationId id; };
  struct ComputationUpdated { ComputationId id; Computation old; };
  struct ComputationMoved { ComputationId id, old_next; };
  struct ComputationRemoved { ComputationId id, old_next; Computation old; };
  struct EntrySet { ComputationId old; };
  struct HeaderSet { Shared<ModuleHeader> old; Shared<StackFrameTables> old_stack_frames; };
  // clang-format on
  using Entry =
      std::variant<Added, Updated, OperandSet, ControlSet, Moved, Removed, ComputationAdded,
                   ComputationUpdated, ComputationMoved, ComputationRemoved, EntrySet, HeaderSet>;
  const std::vector<Entry>& log() const { return log_; }

 private:
  friend class Module;

  Module* module_;  // Null once ended.
  Transaction* outer_;
  std::vector<Entry> log_;
};

}  // namespace hlod
