// |x| * |x| becomes x * x, for real x.
#include <hlod/hlod.h>

using namespace hlod::sdk;

namespace {

Instruction square(Instruction root) {
  Instruction x, y;
  if (!match(root, m::multiply(m::abs(&x), m::abs(&y))) || x != y) return {};
  if (x.shape().type() != root.shape().type()) return {};
  return Builder(root).multiply(x, x);
}

void run(Module module) { rewrite(module, "square", square); }

}  // namespace

HLOD_PLUGIN({.name = "square", .description = "|x| * |x| becomes x * x", .run = run})
