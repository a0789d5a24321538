#include "daemon/reports/report.h"

#include <absl/strings/str_cat.h>

#include <stdexcept>
#include <utility>

namespace hlod {

const std::vector<ReportKind>& all_reports() {
  static const std::vector<ReportKind> kReports = {
#define HLOD_REPORT(name) name##_report(),
#include "daemon/reports/reports.def"
#undef HLOD_REPORT
  };
  return kReports;
}

Report::Report(const ReportKind& kind, Subject& subject, ReportOptions options)
    : kind_(kind), subject_(subject), options_(std::move(options)) {}

Json Report::json() const {
  Json json = Json::Object{{"module", module().header().name},
                           {"report", kind_.name},
                           {"format_version", kReportFormatVersion}};
  if (options_.assumed_trips) json.set("assumed_trips", *options_.assumed_trips);
  if (std::string message = warning(); !message.empty()) json.set("warning", std::move(message));
  add_fields(json);
  return json;
}

std::string Report::page() const {
  return listing_page(absl::StrCat("hlod ", kind_.name, ": ", module().header().name), listing());
}

Measurement Report::measure(std::string_view field) const {
  throw std::logic_error(kind_.name + " does not measure " + std::string(field));
}

Measurement::Part part_at(const Site& site, int64_t amount) {
  return {site.op_name.empty() ? site.name : site.op_name, amount,
          site.text() + "  " + site.origin()};
}

}  // namespace hlod
