#include "daemon/reports/diff.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "daemon/reports/relevant_errors.h"
#include "daemon/workspace/diagnostics.h"
#include "ir/syntax/printer.h"
#include "support/threads.h"
#include "support/unicode.h"

namespace hlod {
namespace {

constexpr size_t kLongestChangedValue = 100, kLongestShownInstruction = 400;

const char* verb_of(const Difference& difference) {
  return !difference.before ? "added" : !difference.after ? "removed" : "changed";
}

// By gate, in the order of the reports. None where the module's errors stop that report.
std::vector<std::optional<Measurement>> measurements_of(Subject& subject,
                                                        const ReportOptions& options) {
  std::vector<std::optional<Measurement>> all;
  for (const ReportKind& kind : all_reports()) {
    if (kind.gates.empty()) continue;
    const bool can_run = !has_errors(diagnostics_for_reports(subject.unit(), kind.depends_on));
    const auto report = can_run ? kind.make(kind, subject, options) : nullptr;
    for (const Gate& gate : kind.gates) {
      const bool is_headline = report && !gate.option.empty();
      all.push_back(is_headline ? std::optional(report->measure(gate.field)) : std::nullopt);
    }
  }
  return all;
}

std::string without_metadata(const Module& module, InstructionId id) {
  if (!id) return "";
  const std::string text = print_instruction(module, id);
  const std::string metadata(module[id].attributes.text(Attr::kMetadata));
  const std::string clause = absl::StrCat(", metadata=", metadata);
  const size_t at = std::min(text.rfind(clause), text.size());
  return clipped(text.substr(0, at) + text.substr(std::min(at + clause.size(), text.size())),
                 kLongestShownInstruction);
}

}  // namespace

std::string change_text(const Change& change) {
  const auto shown = [](const std::string& value) {
    return value.empty() ? "none" : clipped(value, kLongestChangedValue);
  };
  return absl::StrCat(change.kind, change.subject.empty() ? "" : " ", change.subject, ": ",
                      shown(change.before), " to ", shown(change.after));
}

Json::Array changes_json(const std::vector<Change>& changes) {
  Json::Array all;
  for (const Change& change : changes) {
    Json& json = all.emplace_back(Json::Object{{"kind", change.kind}});
    if (!change.subject.empty()) json.set("subject", change.subject);
    json.set("before", change.before).set("after", change.after);
  }
  return all;
}

DiffReport::DiffReport(Subject& before, Subject& after, ReportOptions options)
    : before_(before),
      after_(after),
      options_(std::move(options)),
      diff_(diff_modules(before.module(), after.module())) {
  measure_totals();
  group_by_line();
}

void DiffReport::measure_totals() {
  constexpr WorkEstimate kReportingOnAnInstruction(5000);
  const bool are_apart = &before_.unit() != &after_.unit();
  std::vector<std::optional<Measurement>> old;
  Task measuring((are_apart ? before_.module().instruction_count() : 0) * kReportingOnAnInstruction,
                 [&] { old = measurements_of(before_, options_); });
  const auto now = measurements_of(after_, options_);
  measuring.wait();
  size_t i = 0;
  for (const ReportKind& kind : all_reports()) {
    for (const Gate& gate : kind.gates) {
      // XLA's figure for one side and an estimate for the other would show a change that is none.
      if (old[i] && now[i] && old[i]->source == now[i]->source) {
        totals_.push_back({&gate, old[i]->amount, now[i]->amount});
      }
      ++i;
    }
  }
}

void DiffReport::group_by_line() {
  std::map<std::pair<std::string, int64_t>, Group> by_line;
  for (const Difference& difference : diff_.instructions) {
    Entry entry{&difference};
    if (difference.before) entry.before = before_.site_of(difference.before);
    if (difference.after) entry.after = after_.site_of(difference.after);
    const std::optional<SourceFrame>& source = entry.site().source;
    Group& group = by_line[{source ? source->file : "", source ? source->line : 0}];
    if (group.entries.empty()) {
      const std::string python = (entry.after ? after_ : before_).source_text(source);
      group.heading = !source ? "With no line of Python"
                              : absl::StrCat(source->file, ":", source->line,
                                             python.empty() ? "" : "  ", python);
    }
    group.entries.push_back(std::move(entry));
  }
  for (auto& [line, group] : by_line) groups_.push_back(std::move(group));
  std::stable_sort(groups_.begin(), groups_.end(), [](const Group& a, const Group& b) {
    return a.entries.size() > b.entries.size();
  });
}

const Instruction& DiffReport::instruction_of(const Entry& entry) const {
  return entry.after ? after_.module()[entry.difference->after]
                     : before_.module()[entry.difference->before];
}

Json DiffReport::json() const {
  Json totals = Json::Object{};
  for (const auto& [gate, before, after] : totals_) {
    totals.set(gate->field, Json::Object{{"before", before}, {"after", after}});
  }
  std::map<std::string_view, Json::Array> lists;
  for (const Group& group : groups_) {
    for (const Entry& entry : group.entries) {
      lists[verb_of(*entry.difference)].push_back(json_of(entry));
    }
  }
  Json json = Json::Object{{"differs", differs()}, {"totals", totals}};
  json.set("header", changes_json(diff_.header));
  for (const char* verb : {"added", "removed", "changed"}) json.set(verb, std::move(lists[verb]));
  return json;
}

Json DiffReport::json_of(const Entry& entry) const {
  Json json = entry.site().json();
  json.set("opcode", name_of(instruction_of(entry).opcode));
  json.set("shape", instruction_of(entry).shape.text());
  if (entry.before && entry.after) {
    json.set("before", entry.before->json());
    json.set("changes", changes_json(entry.difference->changes));
  }
  return json;
}

Section DiffReport::summary() const {
  std::map<std::string_view, size_t> counts;
  for (const Difference& difference : diff_.instructions) ++counts[verb_of(difference)];
  Section section{!differs() ? "No difference"
                             : absl::StrCat(counts["added"], " added, ", counts["removed"],
                                            " removed, ", counts["changed"], " changed")};
  for (const auto& [gate, before, after] : totals_) {
    if (before == after && (before == 0 || !differs())) continue;
    const Quantity quantity = gate->quantity;
    const std::string step = amount_text(std::abs(after - before), quantity);
    section.rows.push_back({before == after ? "same" : (after > before ? "+" : "-") + step,
                            absl::StrCat(gate->label, ": ", amount_text(before, quantity), " to ",
                                         amount_text(after, quantity))});
  }
  for (const Change& change : diff_.header) section.rows.push_back({"module", change_text(change)});
  return section;
}

Section::Row DiffReport::row_of(const Entry& entry) const {
  const Instruction& instruction = instruction_of(entry);
  Section::Row row{verb_of(*entry.difference),
                   absl::StrCat(entry.site().text(), "  ", std::string(name_of(instruction.opcode)),
                                " ", clipped(instruction.shape.text(), kLongestChangedValue))};
  for (const Change& change : entry.difference->changes) row.notes.push_back(change_text(change));
  return row;
}

Listing DiffReport::listing() const {
  Listing listing = {summary()};
  for (const Group& group : groups_) {
    if (listing.size() > options_.top) {
      listing.push_back(
          {absl::StrCat(groups_.size() - options_.top, " more lines differ; --top shows them")});
      break;
    }
    Section& section = listing.emplace_back(Section{group.heading});
    for (const Entry& entry : group.entries) {
      if (section.rows.size() == options_.top) {
        section.rows.push_back(
            {"", absl::StrCat(group.entries.size() - options_.top, " more; --top shows them")});
        break;
      }
      section.rows.push_back(row_of(entry));
    }
  }
  return listing;
}

Listing DiffReport::side_by_side() const {
  Listing listing = {summary()};
  for (const Group& group : groups_) {
    Section& section = listing.emplace_back(Section{group.heading});
    for (const Entry& entry : group.entries) {
      Section::Row& row = section.rows.emplace_back(row_of(entry));
      row.sides = {without_metadata(before_.module(), entry.difference->before),
                   without_metadata(after_.module(), entry.difference->after)};
    }
  }
  return listing;
}

std::string DiffReport::page() const {
  return listing_page("hlod diff: " + after_.module().header().name, side_by_side());
}

}  // namespace hlod
