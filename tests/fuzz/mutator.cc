// Most changes to single bytes end in the parser. Half of the time, this changes a number, a word
// or a line instead, which often leaves text that gets as far as the passes.
#include <absl/strings/ascii.h>

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t capacity);

namespace hlod::test {
namespace {

// clang-format off
constexpr auto kNumbers = std::to_array<std::string_view>({
    "0", "0", "1", "1", "2", "3", "4", "-1", "-2", "64", "65536", "2147483648", "72057594037927936",
    "4611686018427387904", "9223372036854775807", "-9223372036854775808", "<=4", "?"});
constexpr auto kTypes = std::to_array<std::string_view>({
    "pred", "s4", "s8", "s32", "s64", "u8", "u32", "u64", "f8e4m3fn", "bf16", "f32", "f64", "c64",
    "token"});
// clang-format on

bool is_in_number(char c) { return absl::ascii_isdigit(c); }
bool is_in_word(char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.'; }
bool is_in_line(char c) { return c != '\n'; }

class Mutator {
 public:
  Mutator(std::string_view text, uint32_t seed) : text_(text), random_(seed) {}

  std::string mutate() {
    const std::string_view number = some(is_in_number), word = some(is_in_word),
                           line = some(is_in_line);
    switch (random_() % 8) {
      case 0:
      case 1:
        return with(number, one_of(kNumbers));
      // A size or a type has to change everywhere for the shapes to go on fitting.
      case 2:
        return with_all(number, one_of(kNumbers), is_in_number);
      case 3:
        return with_all(one_of(kTypes), one_of(kTypes), is_in_word);
      case 4:
      case 5:
        return with(word, some(is_in_word));
      case 6:
        return with(line, "");
      default:
        return with(line.substr(0, 0), std::string(some(is_in_line)) + '\n');
    }
  }

 private:
  using Class = bool (*)(char);

  std::string_view one_of(const auto& choices) { return choices[random_() % choices.size()]; }

  std::vector<std::string_view> runs_of(Class belongs) const {
    std::vector<std::string_view> runs;
    for (size_t begin = 0, end = 0; begin < text_.size(); begin = ++end) {
      while (end < text_.size() && belongs(text_[end])) ++end;
      if (end > begin) runs.push_back(text_.substr(begin, end - begin));
    }
    return runs;
  }

  std::string_view some(Class belongs) {
    const std::vector<std::string_view> runs = runs_of(belongs);
    return runs.empty() ? text_ : one_of(runs);
  }

  std::string with(std::string_view part, std::string_view replacement) const {
    return std::string(text_).replace(part.data() - text_.data(), part.size(), replacement);
  }

  std::string with_all(std::string_view old, std::string_view replacement, Class belongs) const {
    std::string text;
    const char* rest = text_.data();
    for (const std::string_view run : runs_of(belongs)) {
      if (run != old) continue;
      text.append(rest, run.data()).append(replacement);
      rest = run.data() + run.size();
    }
    return text.append(rest, text_.data() + text_.size());
  }

  std::string_view text_;
  std::minstd_rand random_;
};

}  // namespace
}  // namespace hlod::test

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t capacity, uint32_t seed) {
  if (seed % 2 == 0) return LLVMFuzzerMutate(data, size, capacity);
  return hlod::test::Mutator({data, size}, seed).mutate().copy(data, capacity);
}
