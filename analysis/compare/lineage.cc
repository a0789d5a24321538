#include "analysis/compare/lineage.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <optional>
#include <string>

#include "analysis/compare/module_diff.h"
#include "ir/core/source_location.h"

namespace hlod {
namespace {

class Lineage {
 public:
  Lineage(const Module& before, const Module& after) : before_(before), after_(after) {}

  InstructionId ancestor(InstructionId id) {
    if (const InstructionId old = namesake(id)) return old;
    if (const InstructionId old = renamed(id)) return old;
    return original_of_clone(id);
  }

  std::vector<Change> changes(InstructionId old, InstructionId id) {
    const Instruction &was = before_[old], &now = after_[id];
    std::vector<Change> changes = changes_between(was, now);
    if (was.name != now.name) changes.push_back({"name", "", was.name.str(), now.name.str()});
    const std::string &old_home = before_[before_.parent(old)].name,
                      &home = after_[after_.parent(id)].name;
    if (old_home != home) {
      changes.push_back({"computation", "", old_home, home});
    } else if (was.operands.size() != now.operands.size()) {
      changes.push_back({"operand", "count", absl::StrCat(was.operands.size()),
                         absl::StrCat(now.operands.size())});
    } else {
      for (size_t i = 0; i < now.operands.size(); ++i) {
        const InstructionId operand = now.operands[i];
        if (namesake(operand) == was.operands[i] || renamed(operand) == was.operands[i]) continue;
        changes.push_back({"operand", absl::StrCat(i), before_[was.operands[i]].name.str(),
                           after_[operand].name.str()});
      }
    }
    return changes;
  }

 private:
  InstructionId namesake(InstructionId id) const {
    for (const InstructionId old : before_.find_all(after_[id].name)) {
      if (before_[old].opcode == after_[id].opcode) return old;
    }
    return {};
  }

  InstructionId renamed(InstructionId id) {
    if (!counterparts_) counterparts_ = counterparts(before_, after_);
    const InstructionId old = (*counterparts_)[id.index];
    const bool fits = old && before_[old].opcode == after_[id].opcode;
    return fits && after_.find_all(before_[old].name).empty() ? old : InstructionId();
  }

  // Passes hand an instruction's metadata on to what they make of it, so the label must agree too.
  InstructionId original_of_clone(InstructionId id) const {
    const std::string origin = op_name(after_[id]);
    if (origin.empty()) return {};
    const uint64_t label = label_of(after_[id]);
    InstructionId found;
    for (const ComputationId computation : before_.computations()) {
      for (const InstructionId old : before_.instructions(computation)) {
        const Instruction& candidate = before_[old];
        if (candidate.opcode != after_[id].opcode || label_of(candidate) != label ||
            op_name(candidate) != origin) {
          continue;
        }
        if (after_.find_all(candidate.name).empty()) return old;
        // A pass that adds a copy or a fusion beside an equal one has made a new one.
        if (candidate.opcode != Opcode::kCopy && candidate.callees.empty()) found = old;
      }
    }
    return found;
  }

  const Module &before_, &after_;
  std::optional<std::vector<InstructionId>> counterparts_;
};

}  // namespace

Ancestor ancestor_of(const Module& before, const Module& after, InstructionId id) {
  Lineage lineage(before, after);
  const InstructionId old = lineage.ancestor(id);
  return old ? Ancestor{old, lineage.changes(old, id)} : Ancestor{};
}

}  // namespace hlod
