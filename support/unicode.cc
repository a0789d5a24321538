#include "support/unicode.h"

#include <absl/strings/str_format.h>
#include <utf8/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace hlod {
namespace {

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

// Lines reach megabytes, nearly all ASCII, which utfcpp would decode a byte at a time.
// docs/architecture.md has the measurement.
size_t ascii_prefix(std::string_view text) {
  size_t size = 0;
  for (std::array<uint64_t, 4> words{}; size + sizeof words <= text.size(); size += sizeof words) {
    std::memcpy(words.data(), text.data() + size, sizeof words);
    if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) != 0) break;
  }
  while (size < text.size() && (text[size] & 0x80) == 0) ++size;
  return size;
}

struct Extent {
  size_t bytes = 0, units = 0;
};

Extent measure(std::string_view text, size_t most_units) {
  Extent extent;
  while (true) {
    const size_t ascii = ascii_prefix(text.substr(extent.bytes, most_units - extent.units));
    extent = {extent.bytes + ascii, extent.units + ascii};
    if (extent.bytes == text.size()) return extent;
    const size_t bytes = std::max<size_t>(utf8_length(text.substr(extent.bytes)), 1);
    const size_t units = bytes == 4 ? 2 : 1;
    if (units > most_units - extent.units) return extent;
    extent = {extent.bytes + bytes, extent.units + units};
  }
}

}  // namespace

size_t utf8_length(std::string_view text) {
  for (size_t length = 1; length <= std::min<size_t>(text.size(), 4); ++length) {
    if (utf8::is_valid(text.begin(), text.begin() + length)) return length;
  }
  return 0;
}

bool is_utf8(std::string_view text) {
  while (true) {
    text.remove_prefix(ascii_prefix(text));
    if (text.empty()) return true;
    const size_t length = utf8_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
}

size_t character_start(std::string_view text, size_t offset) {
  if (offset >= text.size()) return text.size();
  size_t start = offset;
  while (start > 0 && offset - start < 3 && is_continuation(text[start])) --start;
  return start + utf8_length(text.substr(start)) > offset ? start : offset;
}

std::string clipped(std::string_view text, size_t most_bytes) {
  if (text.size() <= most_bytes) return std::string(text);
  return std::string(text.substr(0, character_start(text, most_bytes))) + "...";
}

std::string printable(std::string_view text) {
  std::string out;
  size_t copied = 0;
  for (size_t at = 0; at < text.size();) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if ((byte >= ' ' && byte < 0x7F) || byte == '\n' || byte == '\t') {
      ++at;
      continue;
    }
    const size_t length = std::max<size_t>(utf8_length(text.substr(at)), 1);
    // U+0080 to U+009F end in the byte that stands for them on an 8-bit terminal.
    const auto code = static_cast<unsigned char>(byte == 0xC2 ? text[at + length - 1] : byte);
    if (code < 0xA0 && !text.substr(at).starts_with("\r\n")) {
      absl::StrAppendFormat(&out.append(text, copied, at - copied), "\\x%02x", code);
      copied = at + length;
    }
    at += length;
  }
  out.append(text, copied);
  return out;
}

size_t utf16_size(std::string_view text) { return measure(text, SIZE_MAX).units; }

size_t utf16_prefix(std::string_view text, size_t units) { return measure(text, units).bytes; }

}  // namespace hlod
