#include "progression.h"

#include <algorithm>
#include <cstddef>

#include "fusions.h"

namespace hlod::sdk {
namespace {

// Within these bounds nothing wraps around, in the loop or here.
constexpr int64_t kLargestIndex = INT32_MAX / 2;
constexpr int kMostVisits = 256;

class ProgressionFinder {
 public:
  using Result = std::optional<Progression>;

  // With a `counter`, that element counts as 0, 1, 2..., and no range is known.
  ProgressionFinder(const State& state, int64_t trips, int64_t counter = -1)
      : state_(state), trips_(trips), counter_(counter) {}

  Result find(Instruction step, Instruction index) {
    const Shape shape = index.shape();
    if (++visits_ > kMostVisits || !is_signed_integer(shape.type()) || shape.bit_width() < 32 ||
        shape.element_count() != 1) {
      return std::nullopt;
    }
    const Result result = derive(step, index);
    const bool fits =
        result && is_small(result->first) && is_small(result->step) && is_small(last(*result));
    return fits ? result : std::nullopt;
  }

 private:
  static bool is_small(int64_t n) { return n >= -kLargestIndex && n <= kLargestIndex; }
  int64_t last(Progression p) const { return p.first + p.step * (trips_ - 1); }
  int64_t lowest(Progression p) const { return std::min(p.first, last(p)); }
  int64_t highest(Progression p) const { return std::max(p.first, last(p)); }

  Result derive(Instruction step, Instruction index) {
    const auto operand = [&](size_t i) { return find(step, index.operand(i)); };
    switch (index.opcode()) {
      case Opcode::kConstant:
        if (index.literal().is_elided()) return std::nullopt;
        return Progression{index.literal().integer(), 0};
      case Opcode::kCopy:
      case Opcode::kBitcast:
      case Opcode::kReshape:
      case Opcode::kConvert:
        return operand(0);
      case Opcode::kFusion:
        return is_loop_fusion(index) ? find(index, index.callee().root()) : std::nullopt;
      case Opcode::kParameter: {
        if (index.parent() == step.parent()) return std::nullopt;
        const Instruction outside = step_behind(step, index);
        return find(outside, outside);
      }
      case Opcode::kGetTupleElement:
        return index.parent() == state_.computations()[0] ? element(element_index(index))
                                                          : std::nullopt;
      case Opcode::kAdd:
      case Opcode::kSubtract: {
        const Result a = operand(0), b = operand(1);
        const int64_t sign = index.is(Opcode::kAdd) ? 1 : -1;
        if (!a || !b) return std::nullopt;
        return Progression{a->first + sign * b->first, a->step + sign * b->step};
      }
      case Opcode::kClamp: {
        const Result low = operand(0), x = operand(1), high = operand(2);
        return is_at_most(low, x) && is_at_most(x, high) ? x : std::nullopt;
      }
      case Opcode::kSelect: {  // JAX wraps a negative index around.
        const Instruction test = index.operand(0);
        const bool never_holds =
            test.is(Opcode::kCompare) && test.text(Attr::kDirection) == "LT" &&
            is_at_most(find(step, test.operand(1)), find(step, test.operand(0)));
        return never_holds ? operand(2) : std::nullopt;
      }
      default:
        return std::nullopt;
    }
  }

  bool is_at_most(Result a, Result b) const {
    return counter_ < 0 && a && b && highest(*a) <= lowest(*b);
  }

  Result element(int64_t index) {
    if (index < 0) return std::nullopt;
    if (counter_ >= 0) return index == counter_ ? Result({0, 1}) : std::nullopt;
    const Instruction initial = state_.initial().operand(index);
    const Instruction next = state_.computations()[0].root().operand(index);
    const Result start = find(initial, initial);
    const Result advance = ProgressionFinder(state_, trips_, index).find(next, next);
    if (!start || !advance || advance->step != 1) return std::nullopt;
    return Progression{start->first, advance->first};
  }

  const State& state_;
  int64_t trips_, counter_;
  int visits_ = 0;
};

}  // namespace

std::optional<Progression> progression_of(const State& state, int64_t trips, Instruction step,
                                          Instruction index) {
  if (trips < 1 || trips > kLargestIndex) return std::nullopt;
  return ProgressionFinder(state, trips).find(step, index);
}

}  // namespace hlod::sdk
