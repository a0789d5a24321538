// The totals of a report that CI can hold to a limit or a baseline.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "daemon/reports/amounts.h"

namespace hlod {

struct Gate {
  std::string field;  // Of the JSON: "peak_bytes".
  std::string label;  // For messages: "the peak".
  Quantity quantity = Quantity::kBytes;
  // The limit, which every report's command takes. Without one, only a baseline holds the total.
  std::string option, help;
  // Where a baseline has the total's parts: the path to an array, and the field in each element.
  std::vector<std::string> parts_path;
  std::string part_field;
};

struct Measurement {
  struct Part {
    // Names are renumbered from one compilation to the next, so this is the op_name, if any.
    std::string identity;
    int64_t amount = 0;
    std::string description;
  };

  int64_t amount = 0;
  // The share of `amount` that is in loops of unknown length, which it counts as one iteration.
  int64_t in_unknown_loops = 0;
  std::string unknown_loop;  // One that it depends on, if any.
  std::string omission;      // What else it leaves out, if anything. No limit passes then.
  std::string doubt;         // Why it may be wrong altogether. No gate passes then.
  std::string source;        // As the JSON's `source`. Only figures of one source compare.
  std::vector<Part> parts;   // Largest first.
};

// A report's JSON, as `--baseline` reads it back.
struct Baseline {
  struct Total {
    Gate gate;
    Measurement measurement;
  };

  std::string module;
  int64_t format_version = 1;
  std::optional<int64_t> assumed_trips;
  std::vector<Total> totals;  // In the order of the report's gates.
};

}  // namespace hlod
