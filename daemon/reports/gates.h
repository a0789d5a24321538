// Limits on memory and copies, for CI.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "protocol/json.h"

namespace hlod {

std::vector<Parameter> gate_parameters();

// Gives the report of `hlod memory` or of `hlod copies`, when a gate needs it.
using ReportSource = std::function<Json()>;

class Gates {
 public:
  // Throws UsageError for a size that makes no sense, and Error for such a baseline.
  Gates(const Arguments& arguments, Environment& environment);

  // A message for each gate that fails, naming what grew.
  std::vector<std::string> failures(const ReportSource& memory, const ReportSource& copies) const;

 private:
  std::optional<int64_t> max_peak_, max_copy_bytes_;
  Json baseline_;
};

}  // namespace hlod
