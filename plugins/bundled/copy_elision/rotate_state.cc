// With (a, b) becoming (b, f(a, b)), every array is copied in each iteration, because each element
// of a loop's state has a buffer of its own. After two iterations both are where they belong. The
// same holds for x becoming stencil(x), whose result can go back and forth between two buffers.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "buffers.h"
#include "rewrites.h"
#include "state.h"
#include "unroll.h"

namespace hlod::sdk {
namespace {

constexpr int64_t kLongestPeriod = 6;
constexpr size_t kMostStepsUnrolled = 4096;

// Where an element of the next state comes from.
struct Origin {
  int64_t element = -1;  // Of the old state, by copies and updates. None if it is computed anew.
  bool is_copied = false;
  Instruction writer;  // What computes it anew.
};

class PeriodFinder {
 public:
  PeriodFinder(Buffers& buffers, Computation body, int64_t min_bytes)
      : buffers_(buffers), body_(body), min_bytes_(min_bytes) {
    const Instruction root = body.root();
    for (int64_t i = 0; i < root.shape().tuple_size(); ++i) elements_[old_value(i)] = i;
    for (const Instruction next : root.operands()) {
      origins_.push_back(trace(buffers.value_at(next)));
      ++successor_counts_[origins_.back().element];
    }
  }

  // 1 if unrolling would save no copy.
  int64_t period() {
    int64_t multiple = 1, least = 1;
    for (int64_t i = 0; i < std::ssize(origins_); ++i) {
      if (body_.root().operand(i).shape().byte_size() < min_bytes_) continue;
      int64_t length = 1, at = i;
      for (; length <= kLongestPeriod && moves(at) && origins_[at].element != i; ++length) {
        at = origins_[at].element;
      }
      if (length > kLongestPeriod) continue;
      if (origins_[at].element == i) {
        if (std::lcm(multiple, length) <= kLongestPeriod) multiple = std::lcm(multiple, length);
      } else if (origins_[at].element < 0 && !successor_counts_.contains(i)) {
        least = std::max(least, std::min(buffers_needed(i, length, origins_[at]), kLongestPeriod));
      }
    }
    return (least + multiple - 1) / multiple * multiple;
  }

  // For each element, whether it stays in its buffer throughout.
  std::vector<bool> stays() const {
    std::vector<bool> all;
    for (const Origin& origin : origins_) {
      all.push_back(origin.element == std::ssize(all) && !origin.is_copied);
    }
    return all;
  }

 private:
  ValueId old_value(int64_t i) { return buffers_.value_at(body_.parameter(0), 1 + i); }

  Origin trace(ValueId id) {
    Origin origin;
    while (!elements_.contains(id)) {
      const Value& value = buffers_.value(id);
      const bool is_copy = is_plain_copy(value.step);
      if (!is_copy && value.previous == kNoValue) return {-1, origin.is_copied, value.step};
      origin.is_copied |= is_copy;
      id = is_copy ? buffers_.value_at(value.step.operand(0)) : value.previous;
    }
    origin.element = elements_.at(id);
    return origin;
  }

  bool moves(int64_t i) const {
    return origins_[i].element >= 0 && successor_counts_.at(origins_[i].element) == 1;
  }

  // For `length` elements that shift along, of which `dropped` falls off the end.
  int64_t buffers_needed(int64_t dropped, int64_t length, const Origin& newest) {
    bool is_saved = false, is_used_up = true;
    const auto note_reads = [&](ValueId id) {
      for (const Read& read : buffers_.value(id).reads) {
        is_used_up &= read.reader != newest.writer || read.kind == Read::kElementwise;
      }
    };
    note_reads(old_value(dropped));
    for (const Read& read : buffers_.value(old_value(dropped)).reads) {
      if (!is_plain_copy(read.reader)) continue;
      const ValueId saved = buffers_.value_at(read.reader);
      note_reads(saved);
      is_saved |= std::ranges::all_of(buffers_.value(saved).reads, [](const Read& next) {
        return next.kind == Read::kPlain || next.kind == Read::kElementwise;
      });
    }
    if (length > 1) return is_used_up ? length : length + 1;
    const bool is_copied_back = newest.is_copied && !newest.writer.is(Opcode::kConstant) &&
                                is_plain_copy(body_.root().operand(dropped)) &&
                                newest.writer.use_count() == 1;
    return is_saved || is_copied_back ? 2 : 1;
  }

  Buffers& buffers_;
  Computation body_;
  int64_t min_bytes_;
  std::unordered_map<ValueId, int64_t> elements_;
  std::vector<Origin> origins_;
  std::unordered_map<int64_t, int> successor_counts_;
};

bool can_unroll(Instruction loop) {
  const Shape state = loop.shape();
  const Computation body = loop.while_body(), condition = loop.while_condition();
  if (!body.root().is(Opcode::kTuple) || body.root().use_count() > 0 || body.call_count() != 1 ||
      body.has_side_effect() || condition.has_side_effect() || loop.has(Attr::kSharding) ||
      !loop.allows(Action::kRewrite)) {
    return false;
  }
  for (int64_t i = 0; i < state.tuple_size(); ++i) {
    if (!state.element(i).is_array() || state.element(i).is_dynamic()) return false;
  }
  return true;
}

}  // namespace

bool rotate_state(Context& context, const Scopes& scopes, Buffers& buffers) {
  std::unordered_set<Computation> copying;
  for (const Instruction copy : buffers.copies()) copying.insert(copy.parent());
  // A loop within a loop that is unrolled as well would be multiplied twice.
  std::unordered_set<Computation> around_unrolled;
  bool has_changed = false;
  for (const Scope& scope : scopes.all()) {
    const Instruction loop = scope.caller;
    if (loop && around_unrolled.contains(scope.computation)) around_unrolled.insert(loop.parent());
    if (!scope.is_repeated() || scope.is_condition() || !copying.contains(scope.computation) ||
        around_unrolled.contains(scope.computation) || !can_unroll(loop)) {
      continue;
    }
    PeriodFinder finder(buffers, scope.computation, context.min_bytes);
    const int64_t period = finder.period();
    const std::optional<int64_t> trips = known_trip_count(loop);
    if (period < 2 || period > kLongestPeriod || (trips && *trips < 2 * period) ||
        !is_clonable(loop, kMostStepsUnrolled / period)) {
      continue;
    }
    for (const Computation idle : unroll(loop, period, finder.stays()))
      context.run_once.insert(idle);
    context.module.remark(kRotateState, loop, "unrolled " + std::to_string(period) + " times");
    around_unrolled.insert(loop.parent());
    has_changed = true;
  }
  return has_changed;
}

}  // namespace hlod::sdk
