#include "analysis/cost/ranking.h"

#include <algorithm>

namespace hlod {

void Ranking::set(InstructionId id, int64_t amount) {
  if (id.index >= amounts_.size()) amounts_.resize(module_.instruction_capacity());
  amounts_[id.index] = amount;
  if (asked_ > 0) changed_.insert(id);
}

std::vector<InstructionId> Ranking::first(size_t count) {
  if (count == 0) return {};
  const bool must_scan = count > asked_ || std::ranges::any_of(leaders_, [&](InstructionId id) {
                           return changed_.contains(id);
                         });
  const std::vector<InstructionId> changed = changed_.take();
  if (must_scan) {
    leaders_.clear();
    asked_ = count;
  }

  // A heap, with the last of the leaders on top.
  const auto leads = [&](InstructionId a, InstructionId b) {
    const int64_t one = amounts_[a.index], other = amounts_[b.index];
    return one != other ? one > other : module_.precedes(a, b);
  };
  std::ranges::make_heap(leaders_, leads);
  const auto offer = [&](InstructionId id) {
    if (amounts_[id.index] <= 0) return;
    if (leaders_.size() == asked_) {
      if (!leads(id, leaders_.front())) return;
      std::ranges::pop_heap(leaders_, leads);
      leaders_.pop_back();
    }
    leaders_.push_back(id);
    std::ranges::push_heap(leaders_, leads);
  };
  if (must_scan) {
    for (InstructionId id{0}; id.index < amounts_.size(); ++id.index) offer(id);
  } else {
    std::ranges::for_each(changed, offer);
  }
  std::ranges::sort_heap(leaders_, leads);
  return {leaders_.begin(),
          leaders_.begin() + static_cast<ptrdiff_t>(std::min(count, leaders_.size()))};
}

}  // namespace hlod
