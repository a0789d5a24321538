// Gathers and scatters.
#include <algorithm>

#include "../axes.h"
#include "../builders.h"
#include "../values.h"

namespace hlod::algsimp {
namespace {

// Every index clamps to zero.
Instruction gather_everything(const Site& at) {
  const IntSpan from = sizes(at.first);
  if (peek(at.root, Attr::kSliceSizes) != from || count(at.first) == 0) return {};
  if (!peek(at.root, Attr::kOperandBatchingDims).empty()) return {};
  const Ints kept = others(std::ssize(from), at.root.ints(Attr::kCollapsedSliceDims));
  return broadcast_to(at, reshaped(at, at.first, pick(from, kept)), at.shape.dimensions(),
                      at.root.ints(Attr::kOffsetDims));
}

// One index vector, known in advance.
Instruction gather_to_slice(const Site& at) {
  if (!at.second.is(kConstant) || at.second.literal().is_elided()) return {};
  const Ints indexed = at.root.ints(Attr::kStartIndexMap);
  if (indexed.empty() || count(at.second) != std::ssize(indexed) || count(at.first) == 0) return {};
  if (at.second.type() == ElementType::kU64) return {};
  const Ints extent = at.root.ints(Attr::kSliceSizes);
  if (contains(extent, 0)) return {};
  std::vector<SliceDimension> bounds;
  for (int64_t d = 0; d < std::ssize(extent); ++d) {
    const int64_t place = place_of(indexed, d);
    const int64_t asked = place < 0 ? 0 : at.second.literal().integer(place);
    const int64_t start = std::clamp<int64_t>(asked, 0, sizes(at.first)[d] - extent[d]);
    bounds.push_back({start, start + extent[d]});
  }
  return reshaped(at, at.build.slice(at.first, bounds), at.shape.dimensions());
}

// A scalar has one place to update, so the combiner runs once on it and the update.
Instruction scatter_into_scalar(const Site& at) {
  if (!at.shape.is_scalar() || !at.root.operand(2).shape().is_scalar()) return {};
  const Instruction result = at.root.callee().root();
  const auto argument = [&](Instruction parameter) {
    const bool fits = parameter.is(kParameter) && parameter.type() == at.type;
    return fits ? at.root.operand(2 * parameter.parameter_number()) : Instruction();
  };
  if (at.root.operand(2).type() != at.type) return {};
  if (result.is(kParameter)) return argument(result);
  if (!result.is_elementwise() || !is_plain(result)) return {};
  std::vector<Instruction> operands = result.operands();
  std::ranges::transform(operands, operands.begin(), argument);
  return std::ranges::count(operands, Instruction()) == 0 ? rebuilt(at, result, operands)
                                                          : Instruction();
}

}  // namespace

Family gather_rules() {
  return {
      {"gather-everything",
       "a gather whose every slice is the whole array becomes a broadcast",
       {kGather},
       Needs::kPlain,
       gather_everything},
      {"gather-to-slice",
       "a gather of one constant index becomes a slice",
       {kGather},
       Needs::kPlain,
       gather_to_slice},
      {"scatter-into-scalar",
       "a scatter of one scalar into another becomes its combiner's operation",
       {kScatter},
       Needs::kPlain,
       scatter_into_scalar},
  };
}

}  // namespace hlod::algsimp
