// The edits that passes make. hlod/abi.h describes them for their callers.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/core/module.h"
#include "ir/core/side_effects.h"
#include "plugins/host/api/buffer_guard.h"
#include "plugins/host/pass.h"

namespace hlod {

// Each edit keeps Module's invariants, so analyses can be asked at any time, or throws Error.
// After an Error the module is only fit to be undone.
class Rewriter {
 public:
  // Only a late module needs `analyses`.
  explicit Rewriter(Module& module, Stage stage = Stage::kEarly,
                    std::function<const Analyses&()> analyses = {})
      : module_(module), stage_(stage), analyses_(std::move(analyses)), effects_(module) {}

  SideEffects& effects() { return effects_; }

  // Null unless the module is late. It is made on first use, at the latest by the first `add`.
  BufferGuard* guard();
  // How many replacements the guard has refused. An edit elsewhere could make them safe.
  int64_t refusals() const { return refusals_; }

  // The instruction's name is the stem of the one that it gets.
  InstructionId add(ComputationId computation, Instruction instruction, InstructionId before);
  // `change` edits a copy of the instruction.
  template <typename Change>
  void update(InstructionId id, Change change) {
    Instruction changed = module_[id];
    change(changed);
    store(id, std::move(changed));
  }
  void set_operand(InstructionId id, size_t index, InstructionId operand);
  void set_root(ComputationId id, InstructionId root);
  void add_control_edge(InstructionId from, InstructionId to);
  void remove_control_edge(InstructionId from, InstructionId to);
  void move(InstructionId id, InstructionId before);
  void remove(InstructionId id);
  size_t remove_if_dead(InstructionId id) { return remove_dead({id}, {}); }

  // In replace.cc.
  bool replace(InstructionId old, InstructionId replacement);
  void replace_uses(InstructionId old, InstructionId replacement);

  ComputationId add_computation(std::string_view stem, ComputationId before);
  ComputationId clone(ComputationId original);
  void remove(ComputationId id);

 private:
  void store(InstructionId id, Instruction instruction);
  ComputationId adopt_callee(ComputationId callee, Opcode caller, ComputationId place);
  std::vector<ComputationId> owned_callees(InstructionId id) const;
  void erase(InstructionId id);
  void drop_uncalled(std::vector<ComputationId> callees);
  bool is_removable(InstructionId id);
  bool is_dead(InstructionId id);
  size_t remove_dead(std::vector<InstructionId> candidates, InstructionId spared);

  bool is_new_and_unused(InstructionId id) const;
  std::vector<InstructionId> built_for(InstructionId replacement) const;
  void adopt_layout(InstructionId old, InstructionId replacement);
  InstructionId safe_replacement(InstructionId old, InstructionId replacement);
  bool can_replace(InstructionId old, InstructionId replacement) const;
  void inherit(InstructionId old, InstructionId replacement);
  void inherit_control_edges(InstructionId old, InstructionId replacement);

  Module& module_;
  const Stage stage_;
  const std::function<const Analyses&()> analyses_;
  std::optional<BufferGuard> guard_;
  int64_t refusals_ = 0;
  SideEffects effects_;
  absl::flat_hash_set<InstructionId> created_;
  absl::flat_hash_set<InstructionId> unattached_;  // Of those, what no replacement has used yet.
  int clone_depth_ = 0;                            // A fusion within a fusion is cloned with it.
};

void check_operand_number(const Module& module, InstructionId id, size_t index);

}  // namespace hlod
