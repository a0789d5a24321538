#include "cli/commands/check_report.h"

#include <algorithm>
#include <set>

#include "protocol/uri.h"
#include "support/io/version.h"

namespace hlod {
namespace {

using Array = Json::Array;
using Object = Json::Object;

Json json_message(const Place& place, const std::string& message) {
  return Object{{"line", place.begin.line + 1},
                {"column", place.begin.column + 1},
                {"end_line", place.end.line + 1},
                {"end_column", place.end.column + 1},
                {"message", message}};
}

Json json_finding(const Finding& finding) {
  Json json = json_message(finding.where, finding.message);
  json.set("severity", severity_name(finding.severity)).set("code", finding.code);
  Array related;
  for (const Finding::Related& note : finding.related) {
    related.push_back(json_message(note.where, note.message));
  }
  json.set("related", std::move(related));
  if (finding.fix) json.set("fix", *finding.fix);
  return json;
}

Json sarif_text(const std::string& text) { return Object{{"text", text}}; }

Json sarif_artifact(const std::string& name) {
  return Object{{"uri", name.starts_with('/') ? file_uri(name) : percent_encode(name)}};
}

Json sarif_region(const Place& place) {
  return Object{{"startLine", place.begin.line + 1},
                {"startColumn", place.utf16_begin + 1},
                {"endLine", place.end.line + 1},
                {"endColumn", place.utf16_end + 1}};
}

Json sarif_location(const std::string& name, const Place* place) {
  Json physical = Object{{"artifactLocation", sarif_artifact(name)}};
  if (place != nullptr) physical.set("region", sarif_region(*place));
  return Object{{"physicalLocation", physical}};
}

Json sarif_result(const std::string& rule, Severity severity, const std::string& message,
                  const Json& location) {
  return Object{{"ruleId", rule},
                {"level", severity_name(severity)},
                {"message", sarif_text(message)},
                {"locations", Array{location}}};
}

Json sarif_fix(const std::string& name, const Place& place, const std::string& text) {
  const Json replacement =
      Object{{"deletedRegion", sarif_region(place)}, {"insertedContent", sarif_text(text)}};
  const Json change =
      Object{{"artifactLocation", sarif_artifact(name)}, {"replacements", Array{replacement}}};
  return Object{{"artifactChanges", Array{change}}};
}

Json sarif_finding(const std::string& name, const Finding& finding) {
  Json result = sarif_result(finding.code, finding.severity, finding.message,
                             sarif_location(name, &finding.where));
  Array related;
  for (const Finding::Related& note : finding.related) {
    Json location = sarif_location(name, &note.where);
    related.push_back(location.set("id", related.size()).set("message", sarif_text(note.message)));
  }
  if (!related.empty()) result.set("relatedLocations", std::move(related));
  if (finding.fix) result.set("fixes", Array{sarif_fix(name, finding.where, *finding.fix)});
  return result;
}

Json sarif_tool(const Array& results) {
  std::set<std::string> codes;
  for (const Json& result : results) codes.insert(*result.find("ruleId")->get_if<std::string>());
  Array rules;
  for (const std::string& code : codes) rules.emplace_back(Object{{"id", code}});
  return Object{{"driver", Object{{"name", "hlod"}, {"version", version()}, {"rules", rules}}}};
}

}  // namespace

bool CheckedFile::passed() const {
  return failure.empty() &&
         std::ranges::find(findings, Severity::kError, &Finding::severity) == findings.end();
}

Json json_report(const std::vector<CheckedFile>& files) {
  Array entries;
  for (const CheckedFile& file : files) {
    Array diagnostics;
    for (const Finding& finding : file.findings) diagnostics.push_back(json_finding(finding));
    Json& entry = entries.emplace_back(Object{{"file", file.name}, {"ok", file.passed()}});
    entry.set("diagnostics", std::move(diagnostics));
    if (!file.failure.empty()) entry.set("error", file.failure);
  }
  Json report = Object{{"ok", std::ranges::all_of(files, &CheckedFile::passed)}};
  report.set("files", std::move(entries));
  return report;
}

Json sarif_report(const std::vector<CheckedFile>& files) {
  Array results;
  for (const CheckedFile& file : files) {
    if (!file.failure.empty()) {
      results.push_back(sarif_result("unreadable-file", Severity::kError, file.failure,
                                     sarif_location(file.name, nullptr)));
    }
    for (const Finding& finding : file.findings) {
      results.push_back(sarif_finding(file.name, finding));
    }
  }
  Json run = Object{{"tool", sarif_tool(results)}, {"columnKind", "utf16CodeUnits"}};
  run.set("results", std::move(results));
  return Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                {"version", "2.1.0"},
                {"runs", Array{run}}};
}

}  // namespace hlod
