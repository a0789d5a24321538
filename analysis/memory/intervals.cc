#include "analysis/memory/intervals.h"

#include <tuple>

namespace hlod {
namespace {

constexpr size_t kLongestList = 64;

}  // namespace

void Intervals::add(Interval interval) {
  const auto join = [&](auto& list) {
    auto at = first_reaching(list, interval.begin);
    for (; at != list.end() && at->begin <= interval.end; at = list.erase(at)) {
      if (std::tie(at->begin, at->first) < std::tie(interval.begin, interval.first)) {
        std::tie(interval.begin, interval.first) = std::tie(at->begin, at->first);
      }
      if (std::tie(at->end, interval.last) > std::tie(interval.end, at->last)) {
        std::tie(interval.end, interval.last) = std::tie(at->end, at->last);
      }
    }
    list.insert(at, interval);
  };
  many_ ? join(*many_) : join(few_);
  if (few_.size() <= kLongestList) return;
  many_ = std::make_unique<Tree>(few_.begin(), few_.end());
  few_.clear();
}

bool Intervals::move_end(Time from, Time to) {
  const auto move = [&](auto& list) {
    const auto at = first_reaching(list, from);
    if (at == list.end() || at->end != from) return false;
    Interval interval = *at;
    interval.end = to;
    list.insert(list.erase(at), interval);
    return true;
  };
  return many_ ? move(*many_) : move(few_);
}

}  // namespace hlod
