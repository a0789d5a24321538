#include "daemon/reports/diff.h"

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/commands/commands.h"
#include "cli/report_input.h"
#include "daemon/workspace/dump_folder.h"
#include "daemon/workspace/pass_dumps.h"
#include "support/error.h"

namespace hlod {
namespace {

std::shared_ptr<HloFile> one_module(const std::string& path, Environment& environment) {
  std::shared_ptr<HloFile> file = load_for_reports(path, {}, environment);
  if (!file) throw Error(environment.name_of(path) + " has errors");
  if (file->units().size() > 1) throw Error(environment.name_of(path) + " has several modules");
  return file;
}

// Returns whether they differ.
bool with_diff(const std::string& before, const std::string& after, const Arguments& arguments,
               Environment& environment, const std::function<void(const DiffReport&)>& use) {
  const auto old = one_module(before, environment), now = one_module(after, environment);
  Subject old_subject(*old->units()[0], files_around(before, environment));
  Subject new_subject(*now->units()[0], files_around(after, environment));
  const DiffReport report(old_subject, new_subject, ReportOptions(arguments));
  use(report);
  return report.differs();
}

// By module and stage: the path in each folder, or nothing.
std::map<std::string, std::pair<std::string, std::string>> paired_dumps(const Arguments& arguments,
                                                                        Environment& environment) {
  std::map<std::string, std::pair<std::string, std::string>> pairs;
  for (const bool is_after : {false, true}) {
    const std::string& folder = arguments.value(is_after ? "B" : "A");
    const std::vector<std::string> files = modules_in_folder(environment.resolve(folder));
    if (files.empty()) throw Error(folder + " has no modules");
    const std::vector<std::string> keys = stage_keys(files);
    for (size_t i = 0; i < files.size(); ++i) {
      (is_after ? pairs[keys[i]].second : pairs[keys[i]].first) = folder + "/" + files[i];
    }
  }
  return pairs;
}

bool diff_folders(const Arguments& arguments, Environment& environment) {
  Json::Array modules;
  std::vector<std::string> only_before, only_after;
  Listing listing;
  Section unpaired{"In one folder only"};
  bool differs = false;
  for (const auto& [key, paths] : paired_dumps(arguments, environment)) {
    const std::string &stage = key, &before = paths.first, &after = paths.second;
    if (before.empty() || after.empty()) {
      (before.empty() ? only_after : only_before).push_back(before + after);
      unpaired.rows.push_back({before.empty() ? "added" : "removed", before + after});
      continue;
    }
    differs |= with_diff(before, after, arguments, environment, [&](const DiffReport& report) {
      Json& json = modules.emplace_back(report.json());
      json.set("stage", stage).set("before", before).set("after", after);
      if (!report.differs()) return;
      Listing sections = arguments.has("--html") ? report.side_by_side() : report.listing();
      sections[0].heading = "== " + stage + ": " + sections[0].heading;
      listing.insert(listing.end(), sections.begin(), sections.end());
    });
  }
  differs |= !unpaired.rows.empty();
  if (!unpaired.rows.empty()) listing.push_back(unpaired);
  if (!differs) listing.push_back({"No difference"});
  if (arguments.has("--json")) {
    Json json = Json::Object{
        {"differs", differs}, {"only_before", only_before}, {"only_after", only_after}};
    environment.out(json.set("modules", std::move(modules)).dump_indented());
  } else {
    environment.out(arguments.has("--html") ? listing_page("hlod diff", listing)
                                            : listing_text(listing));
  }
  return differs;
}

ExitStatus run_diff(const Arguments& arguments, Environment& environment) {
  const bool json = arguments.has("--json"), html = arguments.has("--html");
  if (json && html) throw UsageError("give either --json or --html");
  const std::string &before = arguments.value("A"), &after = arguments.value("B");
  if (before == "-" && after == "-") throw UsageError("standard input can be read only once");
  const auto is_folder = [&](const std::string& path) {
    return std::filesystem::is_directory(environment.resolve(path));
  };
  if (is_folder(before) != is_folder(after)) throw UsageError("give two files or two folders");
  const auto write = [&](const DiffReport& report) {
    environment.out(json ? report.json().dump_indented() : html ? report.page() : report.text());
  };
  const bool differs = is_folder(before) ? diff_folders(arguments, environment)
                                         : with_diff(before, after, arguments, environment, write);
  return differs ? kFailure : kSuccess;
}

}  // namespace

Command diff_command() {
  std::vector<Parameter> parameters = {
      {.name = "A", .help = "The module before, or a dump folder", .required = true},
      {.name = "B", .help = "The same after", .required = true},
      {.name = "--json", .help = "Write it as JSON"},
      {.name = "--html", .help = "Write a page with the two side by side"},
      output_parameter()};
  for (const Parameter& option : common_report_options()) parameters.push_back(option);
  return {
      .name = "diff",
      .summary = "Compare two modules by structure, whatever their names and order",
      .parameters = std::move(parameters),
      .examples = {"hlod diff before.hlo after.hlo", "hlod diff dump1 dump2 --html -o diff.html"},
      .run = run_diff};
}

}  // namespace hlod
