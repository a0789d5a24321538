#include "daemon/reports/baseline.h"

#include <absl/strings/str_cat.h>

#include "protocol/rpc_error.h"
#include "support/error.h"

namespace hlod {
namespace {

// Format version 1 does not say, but its fields tell.
std::string report_name_in(Field json) {
  if (json["report"]) return json["report"].string();
  return json["copy_bytes"] ? "copies" : json["peak_bytes"] ? "memory" : json["report"].string();
}

Measurement measurement_in(Field json, const Gate& gate) {
  Measurement measurement{.amount = baseline_amount(json[gate.field])};
  if (const Field share = json["in_unknown_loops"][gate.field]) {
    measurement.in_unknown_loops = baseline_amount(share);
  }
  if (json["source"]) measurement.source = json["source"].string();
  Field parts = json;
  for (const std::string& key : gate.parts_path) parts = parts[key];
  if (gate.parts_path.empty() || !parts) return measurement;
  for (const Field part : parts.items()) {
    const Field identity = part[part["op_name"] ? "op_name" : part["value"] ? "value" : "name"];
    measurement.parts.push_back({identity.string(), baseline_amount(part[gate.part_field])});
  }
  return measurement;
}

}  // namespace

int64_t baseline_amount(Field field) {
  if (field.integer() < 0 || field.integer() > kMostBytes) field.refuse("an amount");
  return field.integer();
}

Baseline read_baseline(const ReportKind& kind, Field json, const std::string& name) {
  const std::string command = "`hlod " + kind.name + " --json`";
  try {
    Baseline baseline;
    if (json["format_version"]) baseline.format_version = json["format_version"].integer();
    if (baseline.format_version > kReportFormatVersion) {
      throw Error(absl::StrCat(name, " has format version ", baseline.format_version,
                               ", from a later hlod; this one reads up to ", kReportFormatVersion));
    }
    if (const std::string written = report_name_in(json); written != kind.name) {
      throw Error(absl::StrCat(name, " is a baseline for `hlod ", written,
                               "`; this needs one from ", command));
    }
    baseline.module = json["module"].string();
    if (json["assumed_trips"]) baseline.assumed_trips = json["assumed_trips"].index();
    for (const Gate& gate : kind.gates)
      baseline.totals.push_back({gate, measurement_in(json, gate)});
    if (baseline.format_version < kReportFormatVersion && kind.upgrade_baseline != nullptr) {
      kind.upgrade_baseline(json, baseline);
    }
    return baseline;
  } catch (const RpcError& error) {
    throw Error(absl::StrCat(name, " is not what ", command, " writes: ", error.what()));
  }
}

}  // namespace hlod
