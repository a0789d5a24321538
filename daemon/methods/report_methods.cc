// analysis/memory and analysis/copies.
#include "daemon/methods/methods.h"

#include "daemon/reports/report.h"
#include "daemon/workspace/diagnostics.h"
#include "support/error.h"

namespace hlod {
namespace {

Unit& valid_unit(Call& call) {
  const auto& units = call.file().units();
  const Field number = call.params()["module"];
  if (number ? number.index() >= units.size() : units.size() > 1) {
    number.refuse("the number of one of the file's " + std::to_string(units.size()) + " modules");
  }
  if (has_errors(diagnostics_of(call.file())))
    throw Error("the module has errors; mend them first");
  return *units[number ? number.index() : 0];
}

Json memory(Call& call) {
  Unit& unit = valid_unit(call);
  const Field assignment = call.params()["assignment"];
  std::string warning;
  const MemoryPlan plan =
      choose_plan(unit, assignment ? std::optional(assignment.string()) : std::nullopt, warning);
  Json report = memory_report(unit, plan, call.params()["buffers"].boolean_or(false));
  if (!warning.empty()) report.set("warning", warning);
  return report;
}

Json copies(Call& call) { return copies_report(valid_unit(call)); }

}  // namespace

std::vector<Method> report_methods() {
  return {{"analysis/memory", memory}, {"analysis/copies", copies}};
}

}  // namespace hlod
