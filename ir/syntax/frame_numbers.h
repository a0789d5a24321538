// Stack frames as XLA numbers them when it reads a module: in the order of their first use, each
// after its callers, without repeats and without those that nothing uses.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/module.h"

namespace hlod {

class FrameNumbers {
 public:
  explicit FrameNumbers(const Module& module);

  const StackFrameTables& tables() const { return tables_; }
  // Appends the text of a `metadata` with its frame renumbered, or without one that the module's
  // tables lack. Returns whether a frame is left.
  bool append_metadata(std::string& out, std::string_view metadata) const;

 private:
  StackFrameTables tables_;
  std::vector<int64_t> new_ids_;  // By old id. Zero for none.
};

}  // namespace hlod
