// The reasons for a module's copies, and the advice on it. They depend on all of it, so for a large
// buffer they are worked out on its replica.
#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "daemon/workspace/unit.h"

namespace hlod {

// Advice plans the module several times, and runs passes on it.
inline constexpr size_t kMostAdvisedBytes = size_t{4} << 20;

// Attached to a unit, and guarded by its document's lock.
class Explanations {
 public:
  // By the names of the computation and the instruction, which outlast edits.
  using Table = std::map<std::pair<std::string, std::string>, std::vector<std::string>>;

  explicit Explanations(const Module& module)
      : module_(module), feed_(module, ChangeFeed::kFromNow) {}

  // The module must have no errors. Empty if it is past a limit of the analysis.
  static Table work_out(Unit& unit);

  bool were_worked_out() const { return has_table_; }
  bool is_current() const { return has_table_ && feed_.empty(); }
  void remember(Table table);  // Of the module as it is now.
  // As last worked out: while the module has errors, that is from before them.
  std::span<const std::string> at(InstructionId id) const;

 private:
  const Module& module_;
  ChangeFeed feed_;
  bool has_table_ = false;
  Table table_;
};

}  // namespace hlod
