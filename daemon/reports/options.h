// The options of reports. A method takes `--assume-trips` as `assume_trips`, and so on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/arguments.h"

namespace hlod {

// Those that every report takes.
std::vector<Parameter> common_report_options();

struct ReportOptions {
  ReportOptions() = default;
  explicit ReportOptions(Arguments given);  // Throws UsageError.

  size_t top = 20;  // Rows in each list of the text.
  std::optional<int64_t> assumed_trips;
  std::string by;             // Of a report that takes `by_option`. Empty if it is not given.
  bool lists_buffers = true;  // In the JSON of a plan, where they are most of the bytes.
  Arguments arguments;        // For a report's own options.
};

}  // namespace hlod
