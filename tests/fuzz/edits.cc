// Edit sequences against a fresh parse. The input is a module, then edits, each after a zero byte:
// two bytes of offset, one of length, and the new text.
#include <absl/strings/str_split.h>

#include <algorithm>

#include "tests/fuzz/fuzz.h"
#include "tests/support/session.h"

namespace hlod::test {
namespace {

constexpr size_t kMostEdits = 32;  // Each costs a whole parse.

void fuzz(const std::string& input) {
  const std::vector<std::string> parts = absl::StrSplit(input, '\0');
  std::string text = parts.empty() ? "" : parts[0];
  Session session(text);
  for (size_t i = 1; i < std::min(parts.size(), kMostEdits); ++i) {
    if (parts[i].size() < 3) continue;
    const auto digit = [&](size_t at) { return static_cast<uint8_t>(parts[i][at]) - size_t{1}; };
    const size_t begin = (digit(0) * 255 + digit(1)) % (text.size() + 1);
    const size_t length = std::min(digit(2), text.size() - begin);
    session.edit({{begin, begin + length}, parts[i].substr(3)});
    text.replace(begin, length, parts[i], 3);
    require(session.document.text() == text, "the document holds another text");
    const std::string difference = session.difference_from_fresh();
    require(difference.empty(), difference + "\nin:\n" + text);
  }
}

}  // namespace
}  // namespace hlod::test

int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  hlod::test::fuzz({data, size});
  return 0;
}
