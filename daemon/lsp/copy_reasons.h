// The reasons for a module's copies. They depend on all of it, so they are worked out on a copy of
// its text, while the document goes on serving.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/workspace/unit.h"

namespace hlod {

// Attached to a unit, and guarded by its document's lock.
class CopyReasons {
 public:
  // By the names of the computation and the instruction, which outlast edits.
  using Table = std::map<std::pair<std::string, std::string>, std::vector<std::string>>;

  explicit CopyReasons(const Module& module)
      : module_(module), feed_(module, ChangeFeed::kFromNow) {}

  // Takes no lock and needs none. The text must be one module without errors.
  static Table work_out(std::string text);

  // Changes whenever the module does.
  uint64_t revision();
  bool is_current() { return known_revision_ == revision(); }
  void remember(Table table, uint64_t revision);
  // As last worked out: while the module has errors, that is from before them.
  std::span<const std::string> at(InstructionId id) const;

 private:
  const Module& module_;
  ChangeFeed feed_;
  uint64_t revision_ = 0;
  std::optional<uint64_t> known_revision_;
  Table table_;
};

}  // namespace hlod
