// analysis/NAME for each report, and analysis/reports, which lists them.
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "daemon/methods/methods.h"
#include "daemon/reports/baseline.h"
#include "daemon/reports/diff.h"
#include "daemon/reports/gates.h"
#include "daemon/reports/relevant_errors.h"
#include "daemon/reports/report.h"
#include "daemon/workspace/workspace.h"
#include "protocol/rpc_error.h"
#include "protocol/uri.h"
#include "support/error.h"
#include "support/io/files.h"

namespace hlod {
namespace {

std::vector<Parameter> options_of(const ReportKind& kind) {
  std::vector<Parameter> options = kind.options;
  for (const auto& more : {common_report_options(), limit_options()}) {
    options.insert(options.end(), more.begin(), more.end());
  }
  return options;
}

// `assume_trips` for `--assume-trips`.
std::string member_name(const Parameter& option) {
  return absl::StrReplaceAll(option.name.substr(2), {{"-", "_"}});
}

std::string type_of(const Parameter& option) {
  if (option.value_name.empty()) return "boolean";
  return option.value_name == "N" ? "integer" : "string";
}

std::string one_of(Field given, const std::vector<std::string>& choices) {
  if (!choices.empty() && std::ranges::count(choices, given.string()) == 0) {
    given.refuse("one of " + absl::StrJoin(choices, ", "));
  }
  return given.string();
}

ReportOptions report_options_in(Field params, const ReportKind& kind) {
  Arguments arguments;
  for (const Parameter& option : options_of(kind)) {
    const std::string name = member_name(option), type = type_of(option);
    const Field given = params[name];
    if (!given) continue;
    // A limit may also be a number.
    if (type == "integer" ||
        (type == "string" && option.choices.empty() && given.json().get_if<int64_t>() != nullptr)) {
      arguments.given[option.name] = {std::to_string(given.index())};
    } else if (type == "string") {
      arguments.given[option.name] = {one_of(given, option.choices)};
    } else if (given.boolean()) {
      arguments.given[option.name] = {};
    }
  }
  ReportOptions options(std::move(arguments));
  options.lists_buffers = params["buffers"].boolean_or(true);
  return options;
}

Unit& unit_without_errors(HloFile& file, Field number, const std::vector<Impact>& impacts) {
  const auto& units = file.units();
  if (number ? number.index() >= units.size() : units.size() > 1) {
    number.refuse("the number of one of the file's " + std::to_string(units.size()) + " modules");
  }
  Unit& unit = *units[number ? number.index() : 0];
  for (const Diagnostic& found : diagnostics_for_reports(unit, impacts)) {
    if (found.severity != Severity::kError) continue;
    throw Error("the module has errors, the first on line " +
                std::to_string(file.position_of(found.where.begin).line + 1) + ": " +
                found.message);
  }
  return unit;
}

// The daemon's working directory means nothing to a client.
std::optional<std::string> read_if_absolute(const std::string& path) {
  if (!path.starts_with('/')) return std::nullopt;
  try {
    return read_all(open_regular_file(path, path).get(), path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// XLA's assignment is for the module as it was dumped.
Subject::Files files_beside(const OpenDocument& document) {
  return {.path = document.is_edited() ? std::nullopt : document.path(), .read = read_if_absolute};
}

Subject::Files files_for(Call& call) {
  Subject::Files files = files_beside(call.document());
  if (const Field assignment = call.params()["assignment"]) {
    const Field ranges = call.params()["live_ranges"];
    files.assignment = AssignmentText{assignment.string(), ranges ? ranges.string() : ""};
  }
  return files;
}

Gates gates_in(Field params, const ReportKind& kind, const ReportOptions& options) {
  std::optional<Baseline> baseline;
  if (params["baseline"]) baseline = read_baseline(kind, params["baseline"], "'baseline'");
  try {
    return {kind, options, std::move(baseline)};
  } catch (const UsageError& error) {
    throw RpcError(ErrorCode::kInvalidParams, error.what());
  }
}

// The report's JSON, with the other forms that `render` asks for.
Json rendered(const auto& report, Field params) {
  Json result = report.json();
  if (const Field forms = params["render"]) {
    for (const Field form : forms.items()) {
      const std::string name = one_of(form, {"text", "html"});
      result.set(name, name == "text" ? report.text() : report.page());
    }
  }
  return result;
}

Json answer_with_report(const ReportKind& kind, Call& call) {
  const ReportOptions options = report_options_in(call.params(), kind);
  const Gates gates = gates_in(call.params(), kind, options);
  Subject subject(unit_without_errors(call.file(), call.params()["module"], gates.impacts()),
                  files_for(call));
  const std::unique_ptr<Report> report = kind.make(kind, subject, options);
  Json result = rendered(*report, call.params());
  if (!gates.empty()) result.set("failures", gates.failures(*report, subject));
  return result;
}

// The one request that holds two documents. It takes them in the order of their URIs, so that two
// such requests cannot wait for each other.
Json answer_with_diff(Call& call) {
  const Field params = call.params();
  const std::string &before = params["before"].string(), &after = call.uri();
  const std::string old_name = percent_decode(before), new_name = percent_decode(after);
  if (new_name < old_name) call.document();
  DocumentLock other;
  if (old_name != new_name) {
    other = call.workspace().find({OpenDocument::kDaemon, 0, old_name});
    if (!other) params["before"].refuse("the URI of a module from module/open");
  }
  const auto subject_of = [&](OpenDocument& document) {
    return Subject(unit_without_errors(document.file(), params["module"], {}),
                   files_beside(document));
  };
  Subject old = subject_of(other ? *other : call.document());
  Subject now = subject_of(call.document());
  return rendered(DiffReport(old, now, report_options_in(params, ReportKind())), params);
}

Json list_reports(Call& /*call*/) {
  Json::Array reports;
  for (const ReportKind& kind : all_reports()) {
    Json::Array options;
    for (const Parameter& option : options_of(kind)) {
      Json& json = options.emplace_back(Json::Object{
          {"name", member_name(option)}, {"type", type_of(option)}, {"help", option.help}});
      if (!option.choices.empty()) json.set("choices", option.choices);
    }
    reports.emplace_back(
        Json::Object{{"name", kind.name}, {"summary", kind.summary}, {"options", options}});
  }
  return Json::Object{{"reports", reports}};
}

}  // namespace

std::vector<Method> report_methods() {
  std::vector<Method> methods = {{"analysis/reports", list_reports, Method::kConcurrent},
                                 {"analysis/diff", answer_with_diff}};
  for (const ReportKind& kind : all_reports()) {
    methods.push_back(
        {"analysis/" + kind.name, [&kind](Call& call) { return answer_with_report(kind, call); }});
  }
  return methods;
}

}  // namespace hlod
