#include "daemon/reports/byte_sizes.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <charconv>
#include <cmath>

namespace hlod {

std::string size_text(int64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + " B";
  auto size = static_cast<double>(bytes) / 1024;
  const char* prefix = "KMGTPE";
  for (; size >= 1024; size /= 1024) ++prefix;
  return absl::StrFormat("%.2f %ciB", size, *prefix);
}

std::optional<int64_t> parse_size(std::string_view text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number, std::chars_format::fixed);
  std::string unit(rest, end);
  absl::StripAsciiWhitespace(&unit);
  absl::AsciiStrToLower(&unit);
  if (!unit.empty() && unit != "b") {
    const size_t power = std::string_view("kmgt").find(unit[0]) + 1;
    const std::string suffix = unit.substr(1);
    if (power == 0 || (!suffix.empty() && suffix != "b" && suffix != "ib")) return std::nullopt;
    number *= std::pow(suffix == "b" ? 1000.0 : 1024.0, power);
  }
  if (error != std::errc() || !(number >= 0 && number < 9e18)) return std::nullopt;
  // In binary, 1.001 * 1000 is just below 1001.
  return static_cast<int64_t>(number + 1e-3);
}

}  // namespace hlod
