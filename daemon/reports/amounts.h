// What reports count, as users read and write it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "analysis/cost/cost_sum.h"

namespace hlod {

enum class Quantity : uint8_t { kBytes, kCount };

std::string amount_text(int64_t amount, Quantity quantity);        // "1.50 MiB", "1.57 M"
std::string exact_amount_text(int64_t amount, Quantity quantity);  // "1.50 MiB (1572864 bytes)"
// ", 12 times", ", per iteration of a loop of unknown length", both, or nothing.
std::string executions_text(double executions, bool is_known);

// A count is "4096", "2e12" or "1.5T", where K, M, G, T and P are powers of 1000.
std::optional<int64_t> parse_amount(std::string_view text, Quantity quantity);

}  // namespace hlod
