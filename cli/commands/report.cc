// A command for each report.
#include "daemon/reports/report.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/commands/commands.h"
#include "cli/input.h"
#include "cli/report_input.h"
#include "daemon/reports/baseline.h"
#include "daemon/reports/gates.h"
#include "plugins/host/plugin.h"
#include "protocol/rpc_error.h"
#include "support/error.h"

namespace hlod {
namespace {

std::optional<Baseline> baseline_from(const ReportKind& kind, const Arguments& arguments,
                                      Environment& environment) {
  if (!arguments.has("--baseline")) return std::nullopt;
  const std::string& path = arguments.value("--baseline");
  const std::string name = environment.name_of(path);
  try {
    const Json json = Json::parse(environment.read(path));
    return read_baseline(kind, Field(json, "baseline"), name);
  } catch (const RpcError& error) {
    throw Error(name + " is not what --json writes: " + error.what());
  }
}

std::string formatted(const Report& report, const Arguments& arguments) {
  if (arguments.has("--json")) return report.json().dump_indented();
  return arguments.has("--html") ? report.page() : report.text();
}

ExitStatus run_report(const ReportKind& kind, const Arguments& arguments,
                      Environment& environment) {
  const bool json = arguments.has("--json"), html = arguments.has("--html");
  if (json && html) throw UsageError("give either --json or --html");
  const ReportOptions options(arguments);
  const Gates gates(kind, options, baseline_from(kind, arguments, environment));
  const std::string& path = arguments.value("FILE");
  const std::shared_ptr<HloFile> file = load_for_reports(path, gates.impacts(), environment);
  if (!file) return kFailure;
  if (file->units().size() > 1 && (json || html)) {
    throw Error("--json and --html describe one module, and this file has several");
  }
  std::string output;
  std::vector<std::string> failures;
  for (const auto& unit : file->units()) {
    Subject subject(*unit, files_around(path, environment));
    const std::unique_ptr<Report> report = kind.make(kind, subject, options);
    if (!report->warning().empty()) environment.err("hlod: warning: " + report->warning() + "\n");
    if (!output.empty()) output += kModuleSeparator;
    output += formatted(*report, arguments);
    for (std::string& failure : gates.failures(*report, subject))
      failures.push_back(std::move(failure));
  }
  environment.out(output);
  for (const std::string& failure : failures) environment.err("hlod: error: " + failure + "\n");
  return failures.empty() ? kSuccess : kFailure;
}

// XLA's buffer assignment is looked for beside the file.
std::optional<Dependencies> depends_on_path(const Arguments& /*arguments*/) {
  return Dependencies{.path = true};
}

std::optional<Dependencies> depends_on_path_and_passes(const Arguments& /*arguments*/) {
  return Dependencies{.path = true, .bundled_libraries = bundled_libraries()};
}

std::vector<Parameter> parameters_of(const ReportKind& kind) {
  std::vector<Parameter> all = {file_parameter(),
                                output_parameter(),
                                {.name = "--json", .help = "Write it as JSON"},
                                {.name = "--html", .help = "Write it as a page"}};
  for (const auto& more : {kind.options, common_report_options(), limit_options()}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  if (!kind.gates.empty()) {
    all.push_back({.name = "--baseline",
                   .value_name = "FILE.json",
                   .help = "Fail if a total has grown since this output of --json"});
  }
  return all;
}

}  // namespace

std::vector<Command> report_commands() {
  std::vector<Command> commands;
  for (const ReportKind& kind : all_reports()) {
    commands.push_back(
        {.name = kind.name,
         .summary = kind.summary,
         .parameters = parameters_of(kind),
         .examples = kind.examples,
         .is_pure = true,
         .dependencies = kind.runs_passes ? depends_on_path_and_passes : depends_on_path,
         .run = [&kind](const Arguments& arguments, Environment& environment) {
           return run_report(kind, arguments, environment);
         }});
  }
  return commands;
}

}  // namespace hlod
