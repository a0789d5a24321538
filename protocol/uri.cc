#include "protocol/uri.h"

#include <cctype>
#include <charconv>

namespace hlod {

std::string percent_encode(std::string_view path) {
  constexpr std::string_view kDigits = "0123456789ABCDEF", kUnreserved = "/-._~";
  std::string encoded;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) != 0 || kUnreserved.find(c) != std::string_view::npos) {
      encoded += c;
    } else {
      encoded += {'%', kDigits[byte >> 4], kDigits[byte & 15]};
    }
  }
  return encoded;
}

std::string percent_decode(std::string_view uri) {
  std::string decoded;
  decoded.reserve(uri.size());
  while (!uri.empty()) {
    unsigned char byte = 0;
    const bool is_escape = uri[0] == '%' && uri.size() >= 3 &&
                           std::from_chars(&uri[1], &uri[2] + 1, byte, 16).ptr == &uri[2] + 1;
    decoded += is_escape ? static_cast<char>(byte) : uri[0];
    uri.remove_prefix(is_escape ? 3 : 1);
  }
  return decoded;
}

std::string file_uri(std::string_view absolute_path) {
  return "file://" + percent_encode(absolute_path);
}

std::optional<std::string> path_of_uri(std::string_view uri) {
  for (const std::string_view prefix : {"file://localhost/", "file:///", "file:/"}) {
    if (!uri.starts_with(prefix)) continue;
    const std::string path = percent_decode(uri.substr(prefix.size() - 1));
    if (path.starts_with("//") || path.find('\0') != std::string::npos) break;
    return path;
  }
  return std::nullopt;
}

}  // namespace hlod
