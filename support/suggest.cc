#include "support/suggest.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace hlod {
namespace {

constexpr size_t kLongestWord = 200;

// Insertions, deletions, substitutions and swaps of neighbours. Past `most`, any larger number.
size_t edit_distance(std::string_view a, std::string_view b, size_t most) {
  const size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(same);
  b.remove_prefix(same);
  std::array<std::array<int, kLongestWord + 1>, 3> rows;
  int *older = rows[0].data(), *old = rows[1].data(), *row = rows[2].data();
  std::iota(row, row + b.size() + 1, 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    std::swap(older, old);
    std::swap(old, row);
    row[0] = static_cast<int>(i);
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
    if (std::cmp_greater(*std::min_element(row, row + b.size() + 1), most)) break;
  }
  return row[b.size()];
}

}  // namespace

void Suggester::consider(std::string_view candidate) {
  const size_t allowed = best_ ? distance_ : (word_.size() + 2) / 3;
  const auto [shorter, longer] = std::minmax({word_.size(), candidate.size()});
  if (longer > kLongestWord || longer - shorter > allowed || candidate == word_) return;
  const size_t distance = edit_distance(word_, candidate, allowed);
  if (distance > allowed || distance >= longer) return;
  if (!best_ || distance < distance_ || (distance == distance_ && candidate < *best_)) {
    best_ = candidate;
    distance_ = distance;
  }
}

}  // namespace hlod
