#include "daemon/lsp/hints.h"

#include <algorithm>

namespace hlod {
namespace {

Diagnostic hint(const Unit& unit, InstructionId id, std::string_view code, std::string message) {
  return {unit.in_file(unit.document().locate(Anchor{id})), Severity::kHint, std::string(code),
          std::move(message)};
}

}  // namespace

const Waste& waste_of(Unit& unit) {
  Waste& waste = unit.attachments().get<Waste>(unit.module());
  waste.update();
  return waste;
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
  const Waste& waste = waste_of(unit);
  add(waste.unused(), unused_hint, "many-unused", " instructions are unused");
  add(waste.recomputed(), invariant_hint, "many-loop-invariant",
      " instructions are loop-invariant");
  std::ranges::sort(hints);
  return hints;
}

}  // namespace hlod
