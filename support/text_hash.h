#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include <string_view>

namespace hlod {

// Where Abseil has a string_view of its own, it hashes the standard one with the slower std::hash.
struct TextHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const {
    return absl::Hash<absl::string_view>()({text.data(), text.size()});
  }
};

// `Text` is std::string or std::string_view. Either can be looked up by the other.
template <typename Text, typename Value>
using TextMap = absl::flat_hash_map<Text, Value, TextHash, std::equal_to<>>;

}  // namespace hlod
