// Classes of characters, one at a time and sixteen at a time.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace hlod {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_name_start(char c) {
  return static_cast<unsigned char>((c | 0x20) - 'a') < 26 || c == '_';
}
inline bool is_name_part(char c) { return is_name_start(c) || is_digit(c) || c == '.' || c == '-'; }
inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }
inline bool is_space(char c) { return c == ' ' || c == '\t' || is_line_end(c); }

// A loop over single characters ends in a mispredicted branch, which costs more than the loop.
// Comparing a block sets every bit of the lanes where the comparison holds.
using CharBlock = signed char __attribute__((vector_size(16)));

inline CharBlock block_at(std::string_view text, size_t at) {
  CharBlock block;
  std::memcpy(&block, text.data() + at, sizeof(block));
  return block;
}

// A bit for each lane that is set.
inline uint32_t lanes_of(CharBlock block) {
#ifdef __SSE2__
  return _mm_movemask_epi8(std::bit_cast<__m128i>(block));
#else
  uint32_t lanes = 0;
  for (size_t i = 0; i < sizeof(block); ++i) lanes |= (block[i] & 1U) << i;
  return lanes;
#endif
}

inline CharBlock digits_in(CharBlock block) { return (block >= '0') & (block <= '9'); }
inline CharBlock line_ends_in(CharBlock block) { return (block == '\n') | (block == '\r'); }

// The first character from `at` on that `matches` picks from its block, or the end of the text.
template <typename Matches>
size_t find_in_blocks(std::string_view text, size_t at, Matches matches) {
  constexpr size_t kWidth = sizeof(CharBlock);
  for (; at + kWidth <= text.size(); at += kWidth) {
    const uint32_t lanes = lanes_of(matches(block_at(text, at)));
    if (lanes != 0) return at + std::countr_zero(lanes);
  }
  if (at >= text.size()) return text.size();
  // The last block overlaps what was already seen.
  const size_t begin = std::max(text.size(), kWidth) - kWidth;
  CharBlock last{};
  text.size() < kWidth ? void(std::memcpy(&last, text.data(), text.size()))
                       : void(last = block_at(text, begin));
  const uint32_t lanes = lanes_of(matches(last)) | 1U << (text.size() - begin);
  return at + std::countr_zero(lanes >> (at - begin));
}

inline size_t find_line_end(std::string_view text, size_t at) {
  return find_in_blocks(text, at, [](CharBlock block) { return line_ends_in(block); });
}

// Past the characters of a name.
inline size_t find_name_end(std::string_view text, size_t at) {
  return find_in_blocks(text, at, [](CharBlock block) {
    const CharBlock lower = block | 0x20;
    return ~(((lower >= 'a') & (lower <= 'z')) | digits_in(block) | (block == '_') |
             (block == '.') | (block == '-'));
  });
}

inline bool is_name(std::string_view text) {
  return !text.empty() && is_name_start(text.front()) && find_name_end(text, 0) == text.size();
}

}  // namespace hlod
