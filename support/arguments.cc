#include "support/arguments.h"

#include <absl/strings/numbers.h>

namespace hlod {

const std::vector<std::string>& Arguments::values(std::string_view name) const {
  static const std::vector<std::string> kNone;
  const auto found = given.find(name);
  return found != given.end() ? found->second : kNone;
}

const std::string& Arguments::value(std::string_view name) const {
  static const std::string kNone;
  return values(name).empty() ? kNone : values(name).back();
}

std::optional<int64_t> Arguments::number(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  int64_t number = 0;
  if (!absl::SimpleAtoi(value(name), &number) || number < 0) {
    throw UsageError(std::string(name) + " takes a whole number, not '" + value(name) + "'");
  }
  return number;
}

}  // namespace hlod
