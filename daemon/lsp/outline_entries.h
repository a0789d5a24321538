// What the outline shows of each symbol, kept from one request to the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "daemon/lsp/mentions.h"
#include "daemon/lsp/view.h"
#include "daemon/methods/positions.h"

namespace hlod {

// The last few edits of a buffer, by lines. Attached to the document.
class LineHistory {
 public:
  struct Range {
    size_t first = 0, last = SIZE_MAX;
  };

  void add(const LineEdit& edit);
  void forget();  // Nothing from before is known to be untouched.
  uint64_t now() const { return forgotten_ + edits_.size(); }
  // How far those lines have moved since that time. None if an edit may have touched them.
  std::optional<ptrdiff_t> shift(Range lines, uint64_t since) const;

 private:
  std::deque<LineEdit> edits_;
  uint64_t forgotten_ = 0;
};

// In the file, and in the client's encoding.
struct OutlineEntry {
  std::string name, detail;  // As JSON.
  LineColumn start, name_start, name_end, end;
};

// None for what has no statement or no name.
std::optional<OutlineEntry> make_outline_entry(const View& view, Symbol symbol);

// Attached to a unit. An entry is made again only if the module's feed lists its symbol, or an edit
// touched the lines between its neighbours. Otherwise it only moves.
class OutlineEntries {
 public:
  explicit OutlineEntries(const Module& module) : feed_(module, ChangeFeed::kFromNow) {}

  void begin();  // Then ask for the symbols in the order of the text.
  const OutlineEntry* next(const View& view, Symbol symbol, const LineHistory& history);
  uint64_t work() const { return work_; }  // Entries made so far.

 private:
  struct Kept {
    OutlineEntry entry;
    size_t instruction_count = 0;  // Of a computation, which the feed does not list for it.
    LineHistory::Range neighbourhood;
    uint64_t time = 0;
  };
  struct Series {
    std::unordered_map<uint32_t, Kept> by_index;
    Kept* previous = nullptr;
  };

  ChangeFeed feed_;
  Series instructions_, computations_;
  uint64_t work_ = 0;
};

}  // namespace hlod
