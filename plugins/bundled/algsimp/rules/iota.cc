// Iotas, and rearrangements of them.

#include "../axes.h"
#include "../builders.h"

namespace hlod::algsimp {
namespace {

int64_t counted(Instruction iota) { return iota.integer(Attr::kIotaDimension); }

Instruction iota_of_one(const Site& at) {
  if (at.shape.is_scalar() || at.type == ElementType::kF8E8M0FNU) return {};
  return at.shape.dimension(counted(at.root)) == 1 ? filled(at, 0) : Instruction();
}

// The dimension of the root along which its operand's count goes on unchanged.
std::optional<int64_t> still_counted(const Site& at, int64_t d) {
  switch (at.opcode) {
    case kBroadcast:
      return at.root.dimensions()[d];
    case kTranspose:
      return place_of(at.root.dimensions(), d);
    case kReshape:
      if (sizes(at.first)[d] == 1) return std::nullopt;
      return after_reshape(sizes(at.first), at.shape.dimensions(), d);
    default: {
      const SliceDimension bounds = at.root.slice()[d];
      return bounds.start == 0 && bounds.stride == 1 ? std::optional(d) : std::nullopt;
    }
  }
}

Instruction rearranged_iota(const Site& at) {
  if (!is(at.first, kIota) || count(at.first) == 0 || at.first.shape().is_scalar()) return {};
  const std::optional<int64_t> d = still_counted(at, counted(at.first));
  return d ? at.build.iota(at.shape, *d) : Instruction();
}

}  // namespace

Family iota_rules() {
  return {
      {"iota-of-one",
       "an iota along a dimension of size 1 becomes zeros",
       {kIota},
       Needs::kPlain,
       iota_of_one},
      {"rearranged-iota",
       "a broadcast, transpose, reshape or prefix of an iota becomes an iota",
       {kBroadcast, kReshape, kSlice, kTranspose},
       Needs::kPlain,
       rearranged_iota},
  };
}

}  // namespace hlod::algsimp
