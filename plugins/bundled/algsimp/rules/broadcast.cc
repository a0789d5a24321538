// Broadcasts, and operations on what they give.
#include <algorithm>

#include "../axes.h"
#include "../builders.h"

namespace hlod::algsimp {
namespace {

Instruction broadcast_to_reshape(const Site& at) {
  if (count(at.first) != at.shape.element_count()) return {};
  if (!std::ranges::is_sorted(peek(at.root, Attr::kDimensions))) return {};
  return reshaped(at, at.first, at.shape.dimensions());
}

Instruction broadcast_of_broadcast(const Site& at) {
  if (!is(at.first, kBroadcast)) return {};
  return broadcast_to(at, at.first.operand(0), at.shape.dimensions(),
                      pick(at.root.dimensions(), at.first.dimensions()));
}

// A broadcast of `x` like the root, if `destination` gives each of its long dimensions a place.
Instruction rebroadcast(const Site& at, Instruction x, auto destination) {
  const IntSpan from = sizes(x);
  for (size_t d = 0; d < from.size(); ++d) {
    if (from[d] != 1 && !destination(d)) return {};
  }
  Ints wanted(from.size());
  for (size_t d = 0; d < from.size(); ++d) wanted[d] = from[d] == 1 ? 0 : *destination(d);
  const std::optional<Ints> mapping = complete_mapping(from, at.shape.dimensions(), wanted);
  return mapping ? broadcast_to(at, x, at.shape.dimensions(), *mapping) : Instruction();
}

Instruction broadcast_of_reshape(const Site& at) {
  if (!is(at.first, kReshape) || count(at.first) == 0) return {};
  const Instruction x = at.first.operand(0);
  return rebroadcast(at, x, [&](size_t d) -> std::optional<int64_t> {
    const std::optional<int64_t> middle = after_reshape(sizes(x), sizes(at.first), d);
    return middle ? std::optional(peek(at.root, Attr::kDimensions)[*middle]) : std::nullopt;
  });
}

Instruction reshape_of_broadcast(const Site& at) {
  if (!is(at.first, kBroadcast) || count(at.first) == 0) return {};
  return rebroadcast(at, at.first.operand(0), [&](size_t d) {
    const int64_t middle = peek(at.first, Attr::kDimensions)[d];
    return after_reshape(sizes(at.first), at.shape.dimensions(), middle);
  });
}

Instruction transpose_of_broadcast(const Site& at) {
  if (!is(at.first, kBroadcast)) return {};
  return rebroadcast(at, at.first.operand(0), [&](size_t d) {
    const int64_t middle = peek(at.first, Attr::kDimensions)[d];
    return std::optional(place_of(peek(at.root, Attr::kDimensions), middle));
  });
}

Instruction slice_of_broadcast(const Site& at) {
  if (!is(at.first, kBroadcast)) return {};
  const Instruction x = at.first.operand(0);
  const Ints mapping = at.first.dimensions();
  const Ints kept = pick(at.shape.dimensions(), mapping);
  if (sizes(x) == IntSpan(kept)) return broadcast_to(at, x, at.shape.dimensions(), mapping);
  if (!dies(at.first)) return {};
  Instruction part;
  if (at.opcode == kSlice) {
    std::vector<SliceDimension> bounds;
    for (const std::vector<SliceDimension> all = at.root.slice(); const int64_t d : mapping) {
      bounds.push_back(all[d]);
    }
    part = at.build.slice(x, bounds);
  } else {
    if (!at.second.shape().is_scalar()) return {};
    std::vector<Instruction> operands = {x};
    for (const int64_t d : mapping) operands.push_back(at.root.operand(d + 1));
    part = at.build.make(kDynamicSlice, operands,
                         {Attribute::of_ints(Attr::kDynamicSliceSizes, kept)});
  }
  return broadcast_to(at, part, at.shape.dimensions(), mapping);
}

Instruction rearranged_uniform(const Site& at) {
  if (!at.shape.is_array() || !is_uniform(at.first) || count(at.first) == 0) return {};
  // A broadcast to a single element becomes a reshape again.
  if (at.opcode == kReshape && count(at.first) == 1) return {};
  if (at.opcode == kBroadcast && at.first.shape().is_scalar()) return {};
  if (at.opcode == kSort && at.second) return {};
  return filled(at, scalar_in(at, at.first));
}

// Does the work on the narrow side of the broadcasts, if that takes no more instructions.
Instruction sink_broadcast(const Site& at) {
  if (at.shape.element_count() <= 1) return {};
  Instruction model;
  bool all_constant = true;
  for (size_t i = 0; i < at.root.operand_count(); ++i) {
    const Instruction x = at.root.operand(i);
    if (is_splat(x)) continue;
    if (!x.is(kBroadcast)) return {};
    all_constant = false;
    if (!model || model.operand(0).shape().is_scalar()) model = x;
  }
  const std::vector<Instruction> wide = at.root.operands();
  const Ints mapping = model ? model.dimensions() : Ints();
  const IntSpan narrow = model ? sizes(model.operand(0)) : IntSpan();
  int added = 1;
  for (auto x = wide.begin(); x != wide.end(); ++x) {
    const bool is_scalar = is_splat(*x) || x->operand(0).shape().is_scalar();
    if (!is_splat(*x) && (!is_plain(*x) || (!is_scalar && x->dimensions() != mapping))) return {};
    if (is_scalar && !narrow.empty()) ++added;
    if (x->is(kBroadcast) && dies(*x) && std::find(wide.begin(), x, *x) == x) --added;
  }
  if (added > 0 && !all_constant) return {};
  std::vector<Instruction> operands;
  for (const Instruction x : wide) {
    const bool is_scalar = is_splat(x) || x.operand(0).shape().is_scalar();
    operands.push_back(is_scalar ? broadcast_to(at, scalar_in(at, x), narrow) : x.operand(0));
  }
  return broadcast_to(at, rebuilt(at, at.root, operands, narrow), at.shape.dimensions(), mapping);
}

}  // namespace

Family broadcast_rules() {
  return {
      {"broadcast-to-reshape",
       "a broadcast that adds no elements becomes a reshape, or goes",
       {kBroadcast},
       Needs::kPlain,
       broadcast_to_reshape},
      {"broadcast-of-broadcast",
       "two broadcasts become one",
       {kBroadcast},
       Needs::kPlain,
       broadcast_of_broadcast},
      {"broadcast-of-reshape",
       "a broadcast skips a reshape that only adds or drops ones",
       {kBroadcast},
       Needs::kPlain,
       broadcast_of_reshape},
      {"reshape-of-broadcast",
       "a reshape of the new dimensions joins the broadcast",
       {kReshape},
       Needs::kPlain,
       reshape_of_broadcast},
      {"transpose-of-broadcast",
       "a transpose that moves only new dimensions joins the broadcast",
       {kTranspose},
       Needs::kPlain,
       transpose_of_broadcast},
      {"rearranged-uniform",
       "any selection or order of equal elements becomes a broadcast",
       {kBroadcast, kDynamicSlice, kGather, kReshape, kReverse, kSlice, kSort, kTranspose},
       Needs::kPlain,
       rearranged_uniform},
      {"slice-of-broadcast",
       "a slice of a broadcast becomes a smaller broadcast",
       {kSlice, kDynamicSlice},
       Needs::kPlain,
       slice_of_broadcast},
      {"sink-broadcast", "an elementwise operation on broadcasts is done before them",
       elementwise_opcodes(), Needs::kPlain, sink_broadcast, kSplatOpcodes},
  };
}

}  // namespace hlod::algsimp
