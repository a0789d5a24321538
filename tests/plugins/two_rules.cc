// A pass made wrong on purpose, whose right rule then rewrites what the wrong one made.
#include "hlod/hlod.h"

namespace {

using namespace hlod::sdk;

void two_rules(Module module) {
  rewrite(module, "self-subtract", [](Instruction root) -> Instruction {
    Instruction x, y;
    if (!match(root, m::subtract(&x, &y)) || x != y) return {};
    return Builder(root).splat(root.shape(), 0);
  });
  rewrite(module, "double-negation", [](Instruction root) -> Instruction {
    Instruction x;
    return match(root, m::negate(m::negate(&x))) ? x : Instruction();
  });
}

}  // namespace

HLOD_PLUGIN({.name = "two-rules", .run = two_rules})
