#include "ir/suggest.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace hlod {
namespace {

// Insertions, deletions, substitutions and swaps of neighbours.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

void Suggester::consider(std::string_view candidate) {
  constexpr size_t kLongestWord = 200;
  const size_t allowed = (word_.size() + 2) / 3;
  const auto [shorter, longer] = std::minmax({word_.size(), candidate.size()});
  if (longer > kLongestWord || longer - shorter > allowed || candidate == word_) return;
  const size_t distance = edit_distance(word_, candidate);
  if (distance > allowed || distance >= longer) return;
  if (!best_ || distance < distance_ || (distance == distance_ && candidate < *best_)) {
    best_ = candidate;
    distance_ = distance;
  }
}

}  // namespace hlod
