#include "analysis/memory/backend_config.h"

#include <absl/strings/numbers.h>

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include "ir/core/attribute_views.h"

namespace hlod {
namespace {

bool append_integer(const nlohmann::json& value, Ints& integers) {
  int64_t& number = integers.emplace_back();
  if (value.is_string()) return absl::SimpleAtoi(value.get<std::string>(), &number);
  if (value.is_number_integer()) number = value.get<int64_t>();
  return value.is_number_integer();
}

}  // namespace

std::optional<Ints> config_integers(const Attributes& attributes,
                                    std::initializer_list<std::string_view> path) {
  const std::string_view text = attributes.text(Attr::kBackendConfig);
  if (text.empty()) return std::nullopt;
  const auto config = nlohmann::json::parse(
      text.starts_with('"') ? string_of(attributes, Attr::kBackendConfig) : std::string(text),
      nullptr, /*allow_exceptions=*/false);
  const nlohmann::json* value = &config;
  for (const std::string_view key : path) {
    const auto found = value->find(std::string(key));
    if (found == value->end()) return std::nullopt;
    value = &*found;
  }
  Ints integers;
  if (value->is_array()) {
    for (const nlohmann::json& element : *value) {
      if (!append_integer(element, integers)) return std::nullopt;
    }
  } else if (!(value->is_object() && value->empty()) && !append_integer(*value, integers)) {
    return std::nullopt;
  }
  return integers;
}

}  // namespace hlod
