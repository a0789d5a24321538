#include "ir/document/text_effects.h"

#include <utility>
#include <variant>
#include <vector>

namespace hlod {
namespace {

class EffectReader {
 public:
  explicit EffectReader(const Module& module) : module_(module) {}
  TextEffects effects;

  void operator()(const Transaction::Added& e) { displace(e.id); }
  void operator()(const Transaction::Moved& e) { displace(e.id); }
  void operator()(const Transaction::Removed& e) {
    effects.displaced.insert(e.id);
    if (e.old.opcode == Opcode::kParameter) effects.rewritten_headers.insert(e.parent);
  }
  void operator()(const Transaction::OperandSet& e) { effects.rewritten.insert(e.id); }
  void operator()(const Transaction::ControlSet& e) { effects.rewritten.insert(e.id); }
  void operator()(const Transaction::Updated& e) {
    if (!module_.contains(e.id)) return;
    const Instruction& now = module_[e.id];
    effects.rewritten.insert(e.id);
    effects.roots_to_check.insert(module_.parent(e.id));
    if (now.opcode == Opcode::kParameter || e.old.opcode == Opcode::kParameter) {
      effects.rewritten_headers.insert(module_.parent(e.id));
    }
    if (now.name == e.old.name && now.shape == e.old.shape) return;
    for (const Use use : module_.uses(e.id)) effects.rewritten.insert(use.user);
    for (const InstructionId id : module_.control_successors(e.id)) effects.rewritten.insert(id);
  }
  void operator()(const Transaction::ComputationAdded& e) {
    displace(e.id);
    effects.added_computations.insert(e.id);
  }
  void operator()(const Transaction::ComputationMoved& e) { displace(e.id); }
  void operator()(const Transaction::ComputationRemoved& e) { displace(e.id); }
  void operator()(const Transaction::ComputationUpdated& e) {
    if (!module_.contains(e.id)) return;
    const Computation& now = module_[e.id];
    effects.roots_to_check.insert(e.id);
    if (e.old.root && e.old.root != now.root) effects.rewritten.insert(e.old.root);
    if (now.execution_thread != e.old.execution_thread) effects.rewritten_closings.insert(e.id);
    if (now.name == e.old.name) return;
    effects.rewritten_headers.insert(e.id);
    for (const Use call : module_.callers(e.id)) effects.rewritten.insert(call.user);
  }
  void operator()(const Transaction::EntrySet& /*entry*/) {}
  void operator()(const Transaction::HeaderSet& /*entry*/) { effects.header = true; }

 private:
  void displace(ComputationId id) { effects.displaced_computations.insert(id); }
  void displace(InstructionId id) {
    effects.displaced.insert(id);
    if (!module_.contains(id)) return;
    effects.roots_to_check.insert(module_.parent(id));
    if (module_[id].opcode == Opcode::kParameter) {
      effects.rewritten_headers.insert(module_.parent(id));
    }
  }

  const Module& module_;
};

}  // namespace

bool is_written_in_users(const Module& module, InstructionId id) {
  const Instruction& instruction = module[id];
  return instruction.name.empty() && instruction.opcode == Opcode::kGetTupleElement &&
         instruction.attributes.begin() + 1 == instruction.attributes.end() &&
         !module.is_root(id) && module.control_predecessors(id).empty() &&
         module.control_successors(id).empty();
}

TextEffects text_effects(const Module& module, const Transaction& transaction) {
  EffectReader reader(module);
  for (const Transaction::Entry& entry : transaction.log()) std::visit(reader, entry);
  TextEffects effects = std::move(reader.effects);

  const auto has_no_statement = [&](InstructionId id) {
    return module.contains(id) && is_written_in_users(module, id);
  };
  std::vector<InstructionId> pending(effects.rewritten.begin(), effects.rewritten.end());
  while (!pending.empty()) {
    const InstructionId id = pending.back();
    pending.pop_back();
    if (!has_no_statement(id)) continue;
    for (const Use use : module.uses(id)) {
      if (effects.rewritten.insert(use.user).second) pending.push_back(use.user);
    }
  }
  std::erase_if(effects.rewritten, has_no_statement);
  std::erase_if(effects.displaced, has_no_statement);
  return effects;
}

}  // namespace hlod
