// x - (-y) becomes x + y.
#include <hlod/hlod.h>

using namespace hlod::sdk;

namespace {

Instruction subtract_negation(Instruction root) {
  Instruction x, y;
  if (!match(root, m::subtract(&x, m::negate(&y)))) return {};
  return Builder(root).add(x, y);
}

void run(Module module) { rewrite(module, "subtract-negation", subtract_negation); }

}  // namespace

HLOD_PLUGIN({.name = "subtract-negation", .description = "x - (-y) becomes x + y", .run = run})
