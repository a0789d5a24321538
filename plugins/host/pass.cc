#include "plugins/host/pass.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "support/error.h"

namespace hlod {
namespace {

bool is_of_type(const std::string& value, OptionType type) {
  int64_t integer = 0;
  double real = 0;
  switch (type) {
    case OptionType::kFlag:
      return value == "true" || value == "false";
    case OptionType::kInteger:
      return absl::SimpleAtoi(value, &integer);
    case OptionType::kReal:
      return absl::SimpleAtod(value, &real) && !std::isnan(real);
    case OptionType::kText:
      break;
  }
  return true;
}

template <typename Key>
void merge(std::vector<Key>& ids, const std::vector<Key>& more) {
  if (more.empty()) return;
  ids.insert(ids.end(), more.begin(), more.end());
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

}  // namespace

void merge(ChangeSet& changes, const ChangeSet& more) {
  merge(changes.instructions, more.instructions);
  merge(changes.users_changed, more.users_changed);
  merge(changes.computations, more.computations);
  merge(changes.callers_changed, more.callers_changed);
  changes.header = changes.header || more.header;
}

std::string_view name_of(OptionType type) {
  constexpr std::array<std::string_view, 4> kNames = {"flag", "integer", "real", "text"};
  return kNames[static_cast<size_t>(type)];
}

void check_option_value(const OptionInfo& option, std::string_view value) {
  constexpr std::array kWanted = {"true or false", "an integer", "a number or inf"};
  if (is_of_type(std::string(value), option.type)) return;
  throw Error("option '" + option.name + "' takes " + kWanted[static_cast<size_t>(option.type)] +
              ", not '" + std::string(value) + "'");
}

std::vector<std::string> split_rule_names(std::string_view value) {
  return absl::StrSplit(std::string(value), '+', absl::SkipEmpty());
}

}  // namespace hlod
