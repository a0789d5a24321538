#include "daemon/workspace/lookup.h"

#include "support/error.h"

namespace hlod {
namespace {

std::string_view without_percent(std::string_view name) {
  return name.substr(name.starts_with('%') ? 1 : 0);
}

std::vector<InstructionId> named_in(const Module& module, const InstructionName& name) {
  const std::string_view instruction = without_percent(name.instruction);
  if (!name.computation) return module.find_all(instruction);
  const ComputationId scope = module.find_computation(without_percent(*name.computation));
  return scope ? module.find_all(scope, instruction) : std::vector<InstructionId>();
}

}  // namespace

FoundInstruction find_instruction(const HloFile& file, const InstructionName& name) {
  std::vector<FoundInstruction> found;
  for (size_t number = 0; number < file.units().size(); ++number) {
    if (name.module && name.module != number) continue;
    Unit& unit = *file.units()[number];
    for (const InstructionId id : named_in(unit.module(), name)) found.push_back({&unit, id});
  }
  const std::string quoted = "'" + std::string(without_percent(name.instruction)) + "'";
  if (found.empty()) {
    throw Error("no instruction is named " + quoted +
                (name.computation ? " in '" + *name.computation + "'" : ""));
  }
  const FoundInstruction first = found.front(), last = found.back();
  if (first.unit != last.unit) throw Error("several modules have " + quoted + ": give 'module'");
  if (first.unit->module().parent(first.id) != first.unit->module().parent(last.id)) {
    throw Error("several computations have " + quoted + ": give 'computation'");
  }
  return first;
}

}  // namespace hlod
