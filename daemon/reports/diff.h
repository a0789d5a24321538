// `hlod diff`: what differs between two modules, by the line of Python, and what that costs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/compare/module_diff.h"
#include "daemon/reports/report.h"

namespace hlod {

// Valid while its subjects are.
class DiffReport {
 public:
  DiffReport(Subject& before, Subject& after, ReportOptions options);

  bool differs() const { return !diff_.empty(); }
  Json json() const;
  Listing listing() const;
  std::string text() const { return listing_text(listing()); }
  Listing side_by_side() const;  // Whole, and with the text of each instruction.
  std::string page() const;

 private:
  // The total of another report's gate, on each side.
  struct Total {
    const Gate* gate;
    int64_t before, after;
  };
  struct Entry {
    const Difference* difference;
    std::optional<Site> before, after;
    const Site& site() const { return after ? *after : *before; }
  };
  struct Group {
    std::string heading;
    std::vector<Entry> entries;
  };

  void measure_totals();
  void group_by_line();
  Section summary() const;
  Section::Row row_of(const Entry& entry) const;
  Json json_of(const Entry& entry) const;
  const Instruction& instruction_of(const Entry& entry) const;

  Subject &before_, &after_;
  const ReportOptions options_;
  const ModuleDiff diff_;
  std::vector<Total> totals_;
  std::vector<Group> groups_;  // Largest first.
};

std::string change_text(const Change& change);  // "shape: f32[4] to f32[8]"
Json::Array changes_json(const std::vector<Change>& changes);

}  // namespace hlod
