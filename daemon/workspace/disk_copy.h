#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/core/diagnostic.h"

namespace hlod {

// A file's bytes as they were last read. A file can change and keep its time and size, so only
// bytes are compared.
class DiskCopy {
 public:
  explicit DiskCopy(std::string text = {}) : text_(std::move(text)) {}

  const std::string& text() const { return text_; }
  // Catches up with a regular file, and returns the edits that lead there.
  std::vector<TextEdit> refresh(int descriptor, std::string_view name);

 private:
  std::string text_;
};

}  // namespace hlod
