// Random edits of HLO text, such as a person makes: for property tests, fuzzers and the soak.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/core/diagnostic.h"
#include "tests/support/flow_module.h"

namespace hlod::test {

// Inserts, deletes, renames, rewires, changes roots and callees, and breaks the text. What does
// damage is undone a few edits later, so the module keeps coming back to health. It takes any
// text, and does best on that of `random_flow_module`.
class RandomEdits {
 public:
  RandomEdits(std::string text, uint32_t seed) : text_(std::move(text)), chance_(seed) {}

  // The next edit of `text()`, which already has it applied on return.
  TextEdit next();
  const std::string& text() const { return text_; }

 private:
  TextEdit apply(const TextEdit& edit);

  std::string text_;
  Chance chance_;
  std::vector<TextEdit> undo_;  // Back to before the oldest damage.
  int name_count_ = 0;
};

}  // namespace hlod::test
