// `hlod memory` and `hlod copies`.
#include <filesystem>
#include <functional>

#include "cli/commands/commands.h"
#include "cli/input.h"
#include "daemon/reports/gates.h"
#include "daemon/reports/memory_page.h"
#include "daemon/reports/listing.h"
#include "daemon/reports/report.h"
#include "daemon/workspace/dump_folder.h"
#include "support/error.h"

namespace hlod {
namespace {

constexpr int64_t kDefaultRows = 20;

// What the two commands work from, each part made when it is first needed.
class Subject {
 public:
  Subject(Unit& unit, const Arguments& arguments, Environment& environment)
      : unit_(unit), path_(arguments.value("FILE")), environment_(environment) {}

  const MemoryPlan& plan() {
    if (plan_) return *plan_;
    std::string warning;
    plan_ = choose_plan(unit_, assignment(), warning);
    if (!warning.empty()) environment_.err("hlod: warning: " + warning + "\n");
    return *plan_;
  }

  Json memory(bool with_buffers = false) { return memory_report(unit_, plan(), with_buffers); }
  Json copies() { return copies_report(unit_); }
  std::string page() { return memory_page(unit_, plan()); }

 private:
  std::optional<std::string> assignment() {
    try {
      if (path_ != "-") return environment_.read(assignment_path(path_));
    } catch (const Error&) {  // There is none, and the report says that it is an estimate.
    }
    return std::nullopt;
  }

  Unit& unit_;
  std::string path_;
  Environment& environment_;
  std::optional<MemoryPlan> plan_;
};

// `hlod memory *.hlo` would write the report on one module over the next.
void refuse_module_as_output(const std::string& output, Environment& environment) {
  if (!output.ends_with(".hlo") && !output.ends_with(".txt")) return;
  const std::string path = environment.resolve(output);
  if (std::error_code absent;
      std::filesystem::is_regular_file(path, absent) && holds_module(path)) {
    throw UsageError("the report would replace the module " + output + ": give one FILE at a time");
  }
}

ExitStatus report(const Arguments& arguments, Environment& environment,
                  const std::function<std::string(Subject&, size_t rows)>& text_of) {
  if (arguments.has("OUTPUT")) refuse_module_as_output(arguments.value("OUTPUT"), environment);
  const Gates gates(arguments, environment);
  const size_t rows = arguments.number("--top").value_or(kDefaultRows);
  const std::shared_ptr<HloFile> file = load_valid_file(arguments, environment);
  if (!file) return kFailure;
  if (file->units().size() > 1 && (arguments.has("--json") || arguments.has("--html"))) {
    throw Error("--json and --html describe one module, and this file has several");
  }
  std::string output;
  std::vector<std::string> failures;
  for (const auto& unit : file->units()) {
    Subject subject(*unit, arguments, environment);
    if (!output.empty()) output += kModuleSeparator;
    output += text_of(subject, rows);
    std::ranges::move(
        gates.failures([&] { return subject.memory(); }, [&] { return subject.copies(); }),
        std::back_inserter(failures));
  }
  arguments.has("OUTPUT") ? environment.write(arguments.value("OUTPUT"), output)
                          : environment.out(output);
  for (const std::string& failure : failures) environment.err("hlod: error: " + failure + "\n");
  return failures.empty() ? kSuccess : kFailure;
}

ExitStatus memory(const Arguments& arguments, Environment& environment) {
  if (arguments.has("--json") && arguments.has("--html")) {
    throw UsageError("give either --json or --html");
  }
  return report(arguments, environment, [&](Subject& subject, size_t rows) {
    if (arguments.has("--html")) return subject.page();
    const Json json = subject.memory(arguments.has("--json"));
    return arguments.has("--json") ? json.dump_indented() : memory_text(Field(json), rows);
  });
}

ExitStatus copies(const Arguments& arguments, Environment& environment) {
  return report(arguments, environment, [&](Subject& subject, size_t rows) {
    const Json json = subject.copies();
    return arguments.has("--json") ? json.dump_indented() : copies_text(Field(json), rows);
  });
}

// XLA's buffer assignment is looked for beside the file.
std::optional<Dependencies> path_too(const Arguments& /*arguments*/) {
  return Dependencies{.path = true};
}

std::vector<Parameter> report_parameters(std::vector<Parameter> own) {
  std::vector<Parameter> all = {
      file_parameter(),
      {.name = "OUTPUT", .help = "Where to write, if not to standard output"},
      {.name = "--json", .help = "Write all of it as JSON"},
      {.name = "--top", .value_name = "N", .help = "List this many in the text (default 20)"}};
  std::ranges::move(own, std::back_inserter(all));
  std::ranges::move(gate_parameters(), std::back_inserter(all));
  return all;
}

Command memory_command() {
  return {.name = "memory",
          .summary = "Plan the buffers, and show the peak and what is alive there",
          .parameters = report_parameters(
              {{.name = "--html", .help = "Write a page with the memory curve and the lifetimes"}}),
          .examples = {"hlod memory model.hlo", "hlod memory model.hlo --html memory.html",
                       "hlod memory model.hlo --max-peak 1.5GiB"},
          .is_pure = true,
          .dependencies = path_too,
          .run = memory};
}

Command copies_command() {
  return {.name = "copies",
          .summary = "List the copies that a module has or needs, each with its reason",
          .parameters = report_parameters({}),
          .examples = {"hlod copies model.hlo", "hlod copies model.hlo --json > copies.json",
                       "hlod copies model.hlo --baseline copies.json"},
          .is_pure = true,
          .dependencies = path_too,
          .run = copies};
}

}  // namespace

std::vector<Command> report_commands() { return {memory_command(), copies_command()}; }

}  // namespace hlod
