#include "daemon/reports/amounts.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <cmath>

#include "daemon/reports/byte_sizes.h"

namespace hlod {
namespace {

constexpr std::string_view kDecimalPrefixes = "KMGTPE";

std::string count_text(int64_t count) {
  if (count < 1000) return std::to_string(count);
  auto scaled = static_cast<double>(count) / 1000;
  size_t power = 0;
  for (; scaled >= 1000; scaled /= 1000) ++power;
  return absl::StrFormat("%.2f %c", scaled, kDecimalPrefixes[power]);
}

std::optional<int64_t> parse_count(std::string text) {
  const size_t power =
      text.empty() ? 0 : kDecimalPrefixes.find(absl::ascii_toupper(text.back())) + 1;
  if (power > 0) text.pop_back();
  double number = 0;
  if (!absl::SimpleAtod(text, &number) || !(number >= 0)) return std::nullopt;
  return to_amount(number * std::pow(1000.0, power));
}

}  // namespace

std::string amount_text(int64_t amount, Quantity quantity) {
  return quantity == Quantity::kBytes ? size_text(amount) : count_text(amount);
}

std::string exact_amount_text(int64_t amount, Quantity quantity) {
  const bool is_bytes = quantity == Quantity::kBytes;
  std::string text = amount_text(amount, quantity);
  if (amount >= (is_bytes ? 1024 : 1000))
    absl::StrAppend(&text, " (", amount, is_bytes ? " bytes)" : ")");
  return text;
}

std::string executions_text(double executions, bool is_known) {
  return absl::StrCat(executions == 1 ? "" : absl::StrCat(", ", to_amount(executions), " times"),
                      is_known ? "" : ", per iteration of a loop of unknown length");
}

std::optional<int64_t> parse_amount(std::string_view text, Quantity quantity) {
  return quantity == Quantity::kBytes ? parse_size(text) : parse_count(std::string(text));
}

}  // namespace hlod
