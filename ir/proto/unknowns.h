// What a protobuf has by number and hlod does not know gets a name that holds the number, so that
// it can stand in the module and in text, and go back into a protobuf.
#pragma once

#include <absl/strings/str_format.h>

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "support/error.h"

namespace hlod::proto {

inline constexpr std::string_view kUnknownType = "type_";          // type_37[4]
inline constexpr std::string_view kUnknownKeyword = "number_";     // algorithm=number_14
inline constexpr std::string_view kUnknownField = "proto_field_";  // proto_field_101="bytes"

inline std::string numbered_name(std::string_view prefix, int64_t number) {
  return absl::StrFormat("%s%d", prefix, number);
}

inline std::optional<int64_t> number_in_name(std::string_view prefix, std::string_view name) {
  if (!name.starts_with(prefix)) return std::nullopt;
  int64_t number = 0;
  const char* const end = name.data() + name.size();
  const auto [stop, error] = std::from_chars(name.data() + prefix.size(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

// The other way round: text has it by name, and we do not know its number.
class NoProtoForm : public Error {
 public:
  NoProtoForm(std::string_view what, std::string_view name)
      : Error(absl::StrFormat("hlod does not know the protobuf form of %s '%s'", what, name)) {}
};

}  // namespace hlod::proto
