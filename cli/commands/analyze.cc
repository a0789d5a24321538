#include "cli/commands/commands.h"
#include "cli/input.h"

namespace hlod {
namespace {

ExitStatus analyze(const Arguments& arguments, Environment& environment) {
  const FactKind kind = fact_kind_named(arguments.value("--kind")).value();
  const std::shared_ptr<HloFile> file = environment.load(arguments.value("FILE"));
  if (!arguments.has("--no-verify")) {
    for (const auto& unit : file->units()) unit->verify_and_analyze();
  }
  if (!report_diagnostics(*file, arguments, environment)) return kFailure;
  for (const auto& unit : file->units()) {
    if (unit != file->units().front()) environment.out(kModuleSeparator, Content::kData);
    environment.out(unit->analyses().facts(kind), Content::kData);
  }
  return kSuccess;
}

}  // namespace

Command analyze_command() {
  return {.name = "analyze",
          .summary = "Print the facts of an analysis, one per line",
          .parameters = {file_parameter(),
                         {.name = "--kind",
                          .value_name = "KIND",
                          .help = "The analysis",
                          .required = true,
                          .choices = {kFactKindNames.begin(), kFactKindNames.end()}},
                         output_parameter(),
                         no_verify_parameter()},
          .examples = {"hlod analyze model.hlo --kind alias",
                       "hlod analyze model.hlo --kind ssa --daemon"},
          .is_pure = true,
          .dependencies = nothing_else,
          .run = analyze};
}

}  // namespace hlod
