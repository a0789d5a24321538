#include "cli/commands/check_report.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <system_error>

#include "protocol/uri.h"
#include "support/io/version.h"

namespace hlod {
namespace {

using Array = Json::Array;
using Object = Json::Object;

constexpr const char* kUnreadableFile = "unreadable-file";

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

// Single braces would be placeholders (SARIF 2.1.0, 3.11.5), and `[text](target)` a link (3.11.6).
Json sarif_message(const std::string& text) {
  return Object{{"text", absl::StrReplaceAll(text, {{"{", "{{"}, {"}", "}}"}, {"](", "\\]("}})}};
}

// A URI may have no `..` (3.10.2), so a file outside the working directory gets an absolute one.
std::string sarif_uri(const std::string& name, const std::string& directory) {
  namespace fs = std::filesystem;
  fs::path path = name;
  if (std::find(path.begin(), path.end(), fs::path("..")) != path.end()) {
    // After a symbolic link, `..` does not undo the name before it.
    std::error_code error;
    const fs::path whole = directory / path, real = fs::weakly_canonical(whole, error);
    path = (error ? whole : real).lexically_normal();
    const fs::path inside = path.lexically_relative(directory);
    if (!name.starts_with('/') && !inside.empty() && *inside.begin() != "..") path = inside;
  }
  const std::string normal = path.lexically_normal();
  return path.is_absolute() ? file_uri(normal) : percent_encode(normal);
}

Json sarif_artifact(const std::string& uri) { return Object{{"uri", uri}}; }

Json sarif_region(const Place& place) {
  return Object{{"startLine", place.begin.line + 1},
                {"startColumn", place.utf16_begin + 1},
                {"endLine", place.end.line + 1},
                {"endColumn", place.utf16_end + 1}};
}

Json sarif_location(const std::string& uri, const Place* place) {
  Json physical = Object{{"artifactLocation", sarif_artifact(uri)}};
  if (place != nullptr) physical.set("region", sarif_region(*place));
  return Object{{"physicalLocation", physical}};
}

Json sarif_result(const std::string& rule, Severity severity, const std::string& message,
                  const Json& location) {
  return Object{{"ruleId", rule},
                {"level", severity_name(severity)},
                {"message", sarif_message(message)},
                {"locations", Array{location}}};
}

Json sarif_fix(const std::string& uri, const Place& place, const std::string& text) {
  const Json replacement =
      Object{{"deletedRegion", sarif_region(place)}, {"insertedContent", Object{{"text", text}}}};
  const Json change =
      Object{{"artifactLocation", sarif_artifact(uri)}, {"replacements", Array{replacement}}};
  return Object{{"artifactChanges", Array{change}}};
}

Json sarif_finding(const std::string& uri, const Finding& finding) {
  Json result = sarif_result(finding.code, finding.severity, finding.message,
                             sarif_location(uri, &finding.where));
  Array related;
  for (const Finding::Related& note : finding.related) {
    Json location = sarif_location(uri, &note.where);
    related.push_back(
        location.set("id", related.size()).set("message", sarif_message(note.message)));
  }
  if (!related.empty()) result.set("relatedLocations", std::move(related));
  if (finding.fix) result.set("fixes", Array{sarif_fix(uri, finding.where, *finding.fix)});
  return result;
}

Json sarif_tool(const std::set<std::string>& codes) {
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

Json sarif_report(const std::vector<CheckedFile>& files, const std::string& directory) {
  Array results;
  std::set<std::string> codes;
  for (const CheckedFile& file : files) {
    const std::string uri = sarif_uri(file.name, directory);
    if (!file.failure.empty()) {
      codes.insert(kUnreadableFile);
      results.push_back(sarif_result(kUnreadableFile, Severity::kError, file.failure,
                                     sarif_location(uri, nullptr)));
    }
    for (const Finding& finding : file.findings) {
      codes.insert(finding.code);
      results.push_back(sarif_finding(uri, finding));
    }
  }
  Json run = Object{{"tool", sarif_tool(codes)}, {"columnKind", "utf16CodeUnits"}};
  run.set("results", std::move(results));
  return Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                {"version", "2.1.0"},
                {"runs", Array{run}}};
}

}  // namespace hlod
