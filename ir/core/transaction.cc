#include "ir/core/transaction.h"

#include <algorithm>
#include <iterator>

#include "ir/core/name_index.h"
#include "support/huge_pages.h"

namespace hlod {
namespace {

template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

bool is_defined_before(const Module& module, InstructionId operand, InstructionId user) {
  return module.parent(operand) == module.parent(user) &&
         module.order(operand) < module.order(user);
}

// Whether operands precede their users along the edges that a log entry may have changed.
bool keeps_order(const Module& module, const Transaction::Entry& entry) {
  const auto operands_precede = [&](InstructionId id) {
    return !module.contains(id) ||
           std::ranges::all_of(module[id].operands, [&](InstructionId operand) {
             return is_defined_before(module, operand, id);
           });
  };
  const Overloaded check{
      [&](const Transaction::Added& e) { return operands_precede(e.id); },
      [&](const Transaction::Updated& e) { return operands_precede(e.id); },
      [&](const Transaction::OperandSet& e) {
        return !module.contains(e.id) || e.index >= module[e.id].operands.size() ||
               is_defined_before(module, module[e.id].operands[e.index], e.id);
      },
      [&](const Transaction::Moved& e) {
        return !module.contains(e.id) ||
               (operands_precede(e.id) && std::ranges::all_of(module.uses(e.id), [&](Use use) {
                  return is_defined_before(module, e.id, use.user);
                }));
      },
      [](const auto& /*other*/) { return true; },
  };
  return std::visit(check, entry);
}

}  // namespace

Transaction::Transaction(Module& module)
    : module_(&module), outer_(std::exchange(module.transaction_, this)) {
  module.names_->forget_suffixes();
  // Room costs nothing until it is written to, but growing would write everything twice.
  constexpr size_t kMostReserved = 100'000;
  log_.reserve(std::min(module.instruction_count(), kMostReserved));
}

void Transaction::expect_many_entries() {
  prefer_huge_pages({reinterpret_cast<char*>(log_.data()), log_.capacity() * sizeof(Entry)});
}

void Transaction::commit() {
  if (module_ == nullptr) return;
  Module& module = *std::exchange(module_, nullptr);
  HLOD_DCHECK(module.transaction_ == this);  // The innermost ends first.
  HLOD_DCHECK(std::ranges::all_of(log_, [&](const Entry& e) { return keeps_order(module, e); }));
  module.transaction_ = outer_;
  if (outer_ != nullptr && outer_->log_.empty()) {
    outer_->log_.swap(log_);
  } else if (outer_ != nullptr) {
    std::ranges::move(log_, std::back_inserter(outer_->log_));
  } else {
    for (const Entry& entry : log_) {
      if (const auto* removed = std::get_if<Removed>(&entry)) {
        module.instructions_.release(removed->id);
      } else if (const auto* computation = std::get_if<ComputationRemoved>(&entry)) {
        module.computations_.release(computation->id);
      }
    }
  }
  log_.clear();
}

void Transaction::undo() {
  if (module_ == nullptr) return;
  Module& module = *std::exchange(module_, nullptr);
  HLOD_DCHECK(module.transaction_ == this);
  module.transaction_ = nullptr;
  const Overloaded reverse{
      [&](Added& e) { module.remove(e.id); },
      [&](Updated& e) { module.update(e.id, std::move(e.old)); },
      [&](OperandSet& e) { module.set_operand(e.id, e.index, e.old); },
      [&](ControlSet& e) { module.set_control_predecessors(e.id, std::move(e.old)); },
      [&](Moved& e) { module.move(e.id, e.old_next); },
      [&](Removed& e) { module.place(e.id, e.parent, std::move(e.old), e.old_next); },
      [&](ComputationAdded& e) { module.remove(e.id); },
      [&](ComputationUpdated& e) { module.update(e.id, std::move(e.old)); },
      [&](ComputationMoved& e) { module.move(e.id, e.old_next); },
      [&](ComputationRemoved& e) { module.place(e.id, std::move(e.old), e.old_next); },
      [&](EntrySet& e) { module.set_entry(e.old); },
      [&](HeaderSet& e) {
        module.set_header(e.old);
        module.set_stack_frames(e.old_stack_frames);
      },
  };
  for (; !log_.empty(); log_.pop_back()) std::visit(reverse, log_.back());
  module.transaction_ = outer_;
}

}  // namespace hlod
