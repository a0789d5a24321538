#include "analysis/memory/coalescer.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace hlod {

Coalescer::Coalescer(const Module& module, const Trace& trace)
    : trace_(trace), buffers_(trace.values.size()), conflicts_(trace.copies.size()) {
  for (ValueId id{0}; id.index < buffers_.size(); ++id.index) {
    const TracedValue& value = trace[id];
    Buffer& buffer = buffers_[id.index];
    buffer.parent = id;
    if (value.kind >= TracedValue::kConstant) buffer.pinned_by = id;
    buffer.intervals.add({value.begin, value.end, id, id});
  }
  for (const auto& [a, b] : trace.must_alias) merge(buffer_of(a), buffer_of(b));

  // The copies that are tried last are those that remain. So marked sorts go first, and then what
  // is deepest in loops. The module's own copies go last: where one stands, no other is needed.
  const auto rank = [&](uint32_t i) {
    const auto& [site, step, from, to] = trace.copies[i];
    const bool is_marked =
        site.kind == CopySite::kOperand && module[site.instruction].opcode == Opcode::kSort;
    return std::tuple(site.kind == CopySite::kWritten, !is_marked,
                      -int64_t{trace.steps[step].loop_depth}, site.kind != CopySite::kParameter);
  };
  std::vector<std::pair<decltype(rank(0)), uint32_t>> order;
  order.reserve(trace.copies.size());
  for (uint32_t i = 0; i < trace.copies.size(); ++i) order.emplace_back(rank(i), i);
  std::ranges::stable_sort(order, {}, [](const auto& ranked) { return ranked.first; });
  for (const auto& [key, i] : order) conflicts_[i] = coalesce(trace.copies[i]);
}

void Coalescer::reuse_operands() {
  for (const auto& [result, operand] : trace_.reuses) {
    const Time written = trace_[result].begin;
    const ValueId buffer = buffer_of(operand);
    if (trace_[operand].end + 1 == written) {
      merge_unless_conflict(result, operand);
    } else if (trace_[operand].end == written && is_read_once(buffer, step_at(written))) {
      // Only this result may take it, as with a sort, so it was kept alive against the others.
      Intervals& held = buffers_[buffer.index].intervals;
      if (buffer == buffer_of(result) || !held.move_end(written, written - 1)) continue;
      if (merge_unless_conflict(result, operand)) held.move_end(written - 1, written);
    }
  }
}

bool Coalescer::is_read_once(ValueId buffer, uint32_t step) {
  return std::ranges::count_if(trace_.at(trace_.steps[step].inputs), [&](const Reference& input) {
           return input.value && buffer_of(input.value) == buffer;
         }) == 1;
}

ValueId Coalescer::buffer_of(ValueId id) {
  const auto parent = [&](ValueId of) -> ValueId& { return buffers_[of.index].parent; };
  while (parent(id) != id) id = parent(id) = parent(parent(id));
  return id;
}

std::optional<Conflict> Coalescer::coalesce(const TracedCopy& copy) {
  if (copy.from.view) return Conflict{Conflict::kView, copy.from.value, copy.to.value};
  if (copy.from.shape->layout() != copy.to.shape->layout() ||
      copy.from.shape->type() != copy.to.shape->type() ||
      trace_[copy.from.value].bytes != trace_[copy.to.value].bytes) {
    return Conflict{Conflict::kLayout, copy.from.value, copy.to.value};
  }
  return merge_unless_conflict(copy.from.value, copy.to.value);
}

std::optional<Conflict> Coalescer::merge_unless_conflict(ValueId a, ValueId b) {
  a = buffer_of(a);
  b = buffer_of(b);
  if (a == b) return std::nullopt;
  const bool a_has_fewer = intervals(a).size() < intervals(b).size();
  if (auto conflict = overlap(intervals(a_has_fewer ? a : b), intervals(a_has_fewer ? b : a))) {
    return conflict;
  }
  if (pinned_by(a) && pinned_by(b))
    return Conflict{Conflict::kBothPinned, pinned_by(a), pinned_by(b)};
  merge(a, b);
  return std::nullopt;
}

std::optional<Conflict> Coalescer::overlap(const Intervals& few, const Intervals& many) const {
  const Interval* other = nullptr;
  const Interval* one = few.find([&](const Interval& mine) {
    other = many.find(mine.begin, mine.end, [&](const Interval& theirs) {
      return trace_[mine.first].content != trace_[theirs.first].content;
    });
    return other != nullptr;
  });
  if (one == nullptr) return std::nullopt;
  const bool one_is_held = one->begin <= other->begin;
  return Conflict{Conflict::kOverlap, one_is_held ? one->last : other->last,
                  one_is_held ? other->first : one->first};
}

void Coalescer::merge(ValueId a, ValueId b) {
  if (a == b) return;
  if (intervals(a).size() < intervals(b).size()) std::swap(a, b);
  Buffer& kept = buffers_[a.index];
  Buffer& absorbed = buffers_[b.index];
  absorbed.parent = a;
  // Of a donated parameter and its output, the parameter counts.
  kept.pinned_by = std::min(kept.pinned_by, absorbed.pinned_by);
  absorbed.intervals.for_each([&](const Interval& interval) { kept.intervals.add(interval); });
  absorbed.intervals.clear();
}

}  // namespace hlod
