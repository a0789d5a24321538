#include "cli/commands/commands.h"
#include "cli/input.h"

namespace hlod {
namespace {

ExitStatus analyze(const Arguments& arguments, Environment& environment) {
  const FactKind kind = fact_kind_named(arguments.value("--kind")).value();
  return write_each_module(arguments, environment, Content::kData,
                           [&](Unit& unit) { return unit.analyses().facts(kind); });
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
