#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hlod {

// Finds the candidate that a misspelt word most likely meant. Ties go to the first in
// alphabetical order, so the order of the candidates makes no difference.
class Suggester {
 public:
  explicit Suggester(std::string_view word) : word_(word) {}

  void consider(std::string_view candidate);
  const std::optional<std::string>& best() const { return best_; }
  // "; did you mean 'x'?", or nothing.
  std::string hint() const { return best_ ? "; did you mean '" + *best_ + "'?" : ""; }

 private:
  std::string_view word_;
  std::optional<std::string> best_;
  size_t distance_ = 0;
};

}  // namespace hlod
