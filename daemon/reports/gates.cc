#include "daemon/reports/gates.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>

#include "daemon/reports/byte_sizes.h"
#include "daemon/reports/listing.h"
#include "protocol/rpc_error.h"
#include "support/error.h"

namespace hlod {
namespace {

constexpr size_t kMostNamed = 5;

// A total that a gate watches, and the rows that make it up.
struct Measure {
  const char* label;
  const char* total_key;
  const char* row_key;
  std::vector<Field> (*rows)(Field report);
};

std::vector<Field> peak_buffers(Field report) {
  return report["peak"] ? report["peak"]["buffers"].items() : std::vector<Field>();
}

constexpr Measure kPeak{"the peak", "peak_bytes", "bytes", peak_buffers};
constexpr Measure kTemporaries{"the temporaries", "temporary_bytes", "bytes", peak_buffers};
constexpr Measure kCopies{"the copies", "copy_bytes", "total_bytes",
                          [](Field report) { return report["copies"].items(); }};

std::optional<int64_t> size_option(const Arguments& arguments, const std::string& name) {
  if (!arguments.has(name)) return std::nullopt;
  const std::optional<int64_t> size = parse_size(arguments.value(name));
  if (!size) throw UsageError(name + " takes a size such as 4096, 200MB or 1.5GiB");
  return size;
}

std::string exact_size(int64_t bytes) {
  return bytes < 1024 ? size_text(bytes) : absl::StrCat(size_text(bytes), " (", bytes, " bytes)");
}

// The rows that account for more than they did. Names are renumbered from one compilation to the
// next, so rows are matched by where they come from in the user's program, if they say.
std::string what_grew(const Measure& measure, Field report, const std::vector<Field>& old_rows) {
  const auto identity = [](Field row) {
    return row["op_name"] ? row["op_name"].string() : row["value"].string();
  };
  std::map<std::string, double> allowance;
  for (const Field row : old_rows) {
    allowance[identity(row)] += static_cast<double>(row[measure.row_key].integer());
  }
  std::string text;
  size_t named = 0;
  for (const Field row : measure.rows(report)) {
    const int64_t bytes = row[measure.row_key].integer();
    if ((allowance[identity(row)] -= static_cast<double>(bytes)) >= 0) continue;
    absl::StrAppend(&text, "\n  ", size_text(bytes), "  ", row["name"].string(), " (line ",
                    row["line"].integer(), ") ", row["shape"].string(), "  ",
                    row["explanation"] ? row["explanation"].string() : origin_text(row));
    if (++named == kMostNamed) break;
  }
  return text;
}

}  // namespace

std::vector<Parameter> gate_parameters() {
  return {{.name = "--max-peak",
           .value_name = "SIZE",
           .help = "Fail if more than this is alive at once, as in 1.5GiB"},
          {.name = "--max-copy-bytes",
           .value_name = "SIZE",
           .help = "Fail if the copies move more than this"},
          {.name = "--baseline",
           .value_name = "FILE.json",
           .help = "Fail if anything has grown since this output of --json"}};
}

Gates::Gates(const Arguments& arguments, Environment& environment)
    : max_peak_(size_option(arguments, "--max-peak")),
      max_copy_bytes_(size_option(arguments, "--max-copy-bytes")) {
  if (!arguments.has("--baseline")) return;
  const std::string& path = arguments.value("--baseline");
  try {
    baseline_ = Json::parse(environment.read(path));
    const Field baseline(baseline_, "baseline");
    if (!baseline[kCopies.total_key]) baseline[kPeak.total_key].integer();
  } catch (const RpcError& error) {
    throw Error(
        environment.name_of(path) +
        " is not what `hlod memory --json` or `hlod copies --json` writes: " + error.what());
  }
}

std::vector<std::string> Gates::failures(const ReportSource& memory,
                                         const ReportSource& copies) const {
  std::vector<std::string> failures;
  const Field baseline(baseline_, "baseline");
  const auto check = [&](const Measure& measure, const ReportSource& source,
                         std::optional<int64_t> limit) {
    const Field before = baseline[measure.total_key];
    if (!limit && !before) return;
    const Json json = source();
    const Field report(json);
    const int64_t now = report[measure.total_key].integer();
    if (limit && now > *limit) {
      failures.push_back(absl::StrCat("over the limit of ", exact_size(*limit), ": ", measure.label,
                                      ", at ", exact_size(now), what_grew(measure, report, {})));
    }
    if (before && now > before.integer()) {
      failures.push_back(absl::StrCat(measure.label, " grew from ", exact_size(before.integer()),
                                      " to ", exact_size(now),
                                      what_grew(measure, report, measure.rows(baseline))));
    }
  };
  check(kPeak, memory, max_peak_);
  check(kTemporaries, memory, std::nullopt);
  check(kCopies, copies, max_copy_bytes_);
  return failures;
}

}  // namespace hlod
