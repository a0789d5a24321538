#include "analysis/memory/marks.h"

#include "analysis/memory/copies.h"
#include "support/error.h"

namespace hlod {
namespace {

std::optional<Fault> fault_in(const Module& module, const Copy& copy) {
  if (copy.is_written()) return std::nullopt;
  const InstructionId at = copy.site.instruction;
  const bool is_update = copy.site.kind == CopySite::kOperand;
  Fault fault{.code = "unsafe-in-place"};
  if (is_update && module[at].opcode == Opcode::kSort) {
    fault.where = {at, Anchor::kOperand, copy.site.operand};
    fault.message = "this operand cannot be sorted in place: " + explain(module, copy);
  } else if (copy.view && copy.reason != CopyReason::kPartOfBuffer) {
    fault.where = {copy.view};
    fault.message =
        "this slice cannot be in place, since its operand is overwritten while it "
        "lives: " +
        explain(module, copy);
  } else if (copy.view && is_update && module[at].opcode != Opcode::kWhile) {
    fault.where = {copy.view};
    fault.message = "this slice cannot be in place: " + module[at].name + " would overwrite it";
  } else {
    return std::nullopt;
  }
  if (copy.reader && copy.reader != at) fault.related.push_back({{copy.reader}, "needed here"});
  return fault;
}

}  // namespace

bool MarkChecker::can_check() {
  if (!feed_.empty()) faults_.reset();
  const ChangeSet changes = feed_.take();
  if (proof_ && proof_->is_outdated_by(changes)) proof_.reset();
  for (const InstructionId id : changes.instructions) {
    const Opcode opcode = module_.contains(id) ? module_[id].opcode : Opcode::kOpaque;
    const bool is_marked = (opcode == Opcode::kSort || opcode == Opcode::kSlice) &&
                           is_marked_in_place(module_[id].attributes);
    if (is_marked ? marked_.insert(id).second : marked_.erase(id) > 0) proof_.reset();
    opcode == Opcode::kPlaceholder ? void(broken_.insert(id)) : void(broken_.erase(id));
  }
  return !marked_.empty() && broken_.empty();
}

const std::vector<Fault>& MarkChecker::faults(const Analyses& analyses) {
  const bool any = can_check();
  if (faults_) return *faults_;
  std::vector<Fault>& faults = faults_.emplace();
  if (!any) return faults;
  if (!proof_) proof_.emplace(analyses, marked_);
  if (proof_->holds()) return faults;
  try {
    for (const Copy& copy : keeper_.copies(analyses)) {
      if (auto fault = fault_in(module_, copy)) faults.push_back(std::move(*fault));
    }
  } catch (const Error& error) {
    faults.push_back(
        {.code = "unsafe-in-place",
         .message = std::string("the in-place marks cannot be checked: ") + error.what()});
  }
  return faults;
}

}  // namespace hlod
