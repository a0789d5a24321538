// Removes what nothing uses: instructions, computations, and a fusion's outputs and operands.

#include "fusions.h"
#include "hlod/hlod.h"

namespace hlod::sdk {
namespace {

class Eliminator {
 public:
  explicit Eliminator(Module module) : module_(module) {}

  void run() {
    for (Changes changes; !(changes = module_.take_changes()).empty(); ++round_) {
      // A new root or entry leaves the old one dead without touching it.
      if (!changes.everything) {
        for (const Computation computation : changes.computations) {
          if (computation.exists()) visit(computation.instructions());
        }
        visit(changes.users_changed);
        visit_annotations(changes.users_changed);
      }
      visit(changes.instructions);
      visit(changes.header ? module_.computations() : changes.computations);
      visit(changes.callers_changed);
      if (!changes.everything) visit_callers(changes);
    }
  }

 private:
  // Backwards, so that users go before what they use.
  template <typename Part>
  void visit(const std::vector<Part>& parts) {
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
      if (part->exists()) visit(*part);
    }
  }

  void visit(Instruction instruction) {
    if (instruction.use_count() == 0 && instruction.remove_if_dead() > 0) {
      module_.remark("dead-instruction", instruction);
    } else if (instruction.is(Opcode::kFusion)) {
      prune_fusion(instruction);
    }
  }

  void visit(Computation computation) {
    if (computation.call_count() > 0 || computation.is_entry()) return;
    module_.remark("dead-computation", {}, computation.name());
    computation.remove();
  }

  // A `Sharding` call stays for as long as its operand has another user.
  void visit_annotations(const std::vector<Instruction>& operands) {
    for (const Instruction operand : operands) {
      if (!operand.exists() || operand.use_count() != 1) continue;
      if (const Instruction user = operand.only_user(); user.is(Opcode::kCustomCall)) visit(user);
    }
  }

  // A change within a callee can cost its callers their side effect, or a fusion an operand.
  void visit_callers(const Changes& changes) {
    std::vector<Instruction> work = changes.instructions;
    work.insert(work.end(), changes.users_changed.begin(), changes.users_changed.end());
    for (size_t i = 0; i < work.size(); ++i) {
      if (!work[i].exists() || round_seen_[work[i].parent()] == round_) continue;
      round_seen_[work[i].parent()] = round_;
      const std::vector<Instruction> callers = work[i].parent().callers();
      visit(callers);
      work.insert(work.end(), callers.begin(), callers.end());
    }
  }

  Module module_;
  Table<int> round_seen_;
  int round_ = 1;
};

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN({.name = "dce",
             .description = "Removes unused instructions, computations and parts of fusions",
             .run = [](hlod::sdk::Module module) { hlod::sdk::Eliminator(module).run(); }})
