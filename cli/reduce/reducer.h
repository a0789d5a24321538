// Shrinks a module while a test stays interested in it, by delta debugging.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace hlod::reduce {

struct Progress {
  std::string_view pass;
  size_t tests = 0, instructions = 0;
};

struct Reduction {
  // The place of the first interesting one. Every candidate is valid HLO, and none comes twice.
  std::function<std::optional<size_t>(std::span<const std::string> candidates)> test;
  size_t batch_size = 1;
  std::function<void(const std::string& text)> on_smaller;
  std::function<void(const Progress&)> on_progress;
};

// `text` is a valid module that is known to be interesting. Ends when no delta pass gains anything.
Progress reduce(std::string text, const Reduction& reduction);

}  // namespace hlod::reduce
