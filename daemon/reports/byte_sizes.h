#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hlod {

std::string size_text(int64_t bytes);  // "12 B", "1.50 MiB"

// "4096", "1.5GiB", "200 MB". K, M, G and T alone are powers of 1024.
std::optional<int64_t> parse_size(std::string_view text);

}  // namespace hlod
