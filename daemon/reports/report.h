// A report is a typed value about one module. Its command, method, cache entry, JSON, text, page
// and gates all come from its ReportKind. To add one, write NAME_report.cc and list it in
// reports.def.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/reports/listing.h"
#include "daemon/reports/measurement.h"
#include "daemon/reports/options.h"
#include "daemon/reports/subject.h"
#include "ir/core/diagnostic.h"
#include "protocol/field.h"
#include "protocol/json.h"
#include "support/arguments.h"

namespace hlod {

// Of the JSON, which users keep as baselines. It rises when a field changes its meaning.
inline constexpr int64_t kReportFormatVersion = 2;

class Report;

struct ReportKind {
  std::string name;  // Of the command, and after `analysis/`.
  std::string summary;
  std::vector<std::string> examples;  // Whole command lines.
  std::vector<Parameter> options;     // Besides those that every report takes.
  // The errors that stop it, besides those of Impact::kDataflow.
  std::vector<Impact> depends_on;
  std::vector<Gate> gates;
  bool runs_passes = false;  // Its result then depends on the bundled plugins.
  // Corrects what was read from a baseline of an older format version.
  void (*upgrade_baseline)(Field json, Baseline& baseline) = nullptr;
  std::unique_ptr<Report> (*make)(const ReportKind&, Subject&, const ReportOptions&) = nullptr;
};

const std::vector<ReportKind>& all_reports();

// Valid while its subject is, and the module does not change.
class Report {
 public:
  Report(const ReportKind& kind, Subject& subject, ReportOptions options);
  virtual ~Report() = default;

  Json json() const;
  std::string text() const { return listing_text(listing()); }
  // HTML that loads nothing.
  virtual std::string page() const;

  // What the text and the default page show.
  virtual Listing listing() const = 0;
  // The total of one of the kind's gates, by its field.
  virtual Measurement measure(std::string_view field) const;
  // For standard error, and `warning` in the JSON. Mostly empty.
  virtual std::string warning() const { return ""; }

 protected:
  virtual void add_fields(Json& json) const = 0;

  Subject& subject() const { return subject_; }
  const Module& module() const { return subject_.module(); }
  const ReportOptions& options() const { return options_; }
  bool is_grouped() const { return !options_.by.empty(); }

 private:
  const ReportKind& kind_;
  Subject& subject_;
  const ReportOptions options_;
};

// An instruction's part of a gate's total.
Measurement::Part part_at(const Site& site, int64_t amount);

// For ReportKind::make.
template <typename Kind>
std::unique_ptr<Report> make_report(const ReportKind& kind, Subject& subject,
                                    const ReportOptions& options) {
  return std::make_unique<Kind>(kind, subject, options);
}

#define HLOD_REPORT(name) ReportKind name##_report();
#include "daemon/reports/reports.def"
#undef HLOD_REPORT

}  // namespace hlod
