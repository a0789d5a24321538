// What the outline shows of each symbol, kept from one request to the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>

#include "daemon/lsp/mentions.h"

namespace hlod {

// An entry is checked against the text and the module when it is used, and parsed again only if it
// no longer agrees. It holds no position in the file, so an edit elsewhere leaves it valid.
class OutlineEntries {
 public:
  struct Entry {
    std::string name, detail;
    size_t name_offset = 0;  // From the start of the symbol's extent.
    // What the detail was made from.
    Shape shape;
    size_t instruction_count = 0;
  };

  explicit OutlineEntries(const Document& document) : document_(document) {}

  // Of a symbol that has a name and that extent.
  const Entry& of(Symbol symbol, Span extent);
  uint64_t work() const { return work_; }  // Entries made so far.

 private:
  const Document& document_;
  // Maps, since a search lists a few instructions of a large module.
  std::unordered_map<uint32_t, Entry> instructions_, computations_;
  uint64_t work_ = 0;
};

}  // namespace hlod
