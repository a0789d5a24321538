#include "daemon/lsp/hints.h"

#include <algorithm>

#include "analysis/flow/loop_invariants.h"
#include "analysis/flow/unused.h"

namespace hlod {
namespace {

Diagnostic hint(const Unit& unit, InstructionId id, std::string_view code, std::string message) {
  return {unit.in_file(unit.document().locate(Anchor{id})), Severity::kHint, std::string(code),
          std::move(message)};
}

}  // namespace

const std::set<InstructionId>& unused_in(Unit& unit) {
  auto& unused = unit.attachments().get<UnusedInstructions>(unit.module());
  unused.update();
  return unused.all();
}

const std::set<InstructionId>& recomputed_in(Unit& unit) {
  auto& invariants = unit.attachments().get<LoopInvariants>(unit.module());
  invariants.update();
  return invariants.recomputed();
}

Diagnostic unused_hint(const Unit& unit, InstructionId id) {
  return hint(unit, id, kUnusedCode, "nothing uses this instruction");
}

Diagnostic invariant_hint(const Unit& unit, InstructionId id) {
  return hint(unit, id, kInvariantCode, "the loop computes the same value in every iteration");
}

std::vector<Diagnostic> hints_of(Unit& unit) {
  std::vector<Diagnostic> hints;
  const auto add = [&](const std::set<InstructionId>& ids, auto make, std::string_view code,
                       const char* summary) {
    if (ids.size() > kMostHintsListed) {
      hints.push_back(hint(unit, {}, code, std::to_string(ids.size()) + summary));
      return;
    }
    for (const InstructionId id : ids) hints.push_back(make(unit, id));
  };
  add(unused_in(unit), unused_hint, "many-unused", " instructions are unused");
  add(recomputed_in(unit), invariant_hint, "many-loop-invariant",
      " instructions are loop-invariant");
  std::ranges::sort(hints);
  return hints;
}

}  // namespace hlod
