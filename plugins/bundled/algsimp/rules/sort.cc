// Sorts.

#include "../builders.h"

namespace hlod::algsimp {
namespace {

Instruction sort_of_one(const Site& at) {
  const Shape keys = at.first.shape();
  if (keys.rank() > 0 && keys.element_count() > 0 &&
      keys.dimension(at.root.integer(Attr::kDimensions)) > 1) {
    return {};
  }
  return at.shape.is_tuple() ? at.build.tuple(at.root.operands()) : at.first;
}

}  // namespace

Family sort_rules() {
  return {
      {"sort-of-one",
       "a sort of at most one element at a time goes",
       {kSort},
       Needs::kPlain,
       sort_of_one},
  };
}

}  // namespace hlod::algsimp
