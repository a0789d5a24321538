#include "builders.h"

#include <algorithm>

namespace hlod::algsimp {

Instruction reshaped(const Site& at, Instruction x, IntSpan dimensions) {
  if (sizes(x) == dimensions) return x;
  return at.build.reshape(x, x.shape().with_dimensions(dimensions));
}

Instruction broadcast_to(const Site& at, Instruction x, IntSpan dimensions, IntSpan mapping) {
  if (sizes(x) == dimensions && std::ranges::is_sorted(mapping)) return x;
  return at.build.broadcast(x, x.shape().with_dimensions(dimensions), mapping);
}

Instruction converted(const Site& at, Instruction x, ElementType type) {
  return x.type() == type ? x : at.build.convert(x, type);
}

Instruction scalar_in(const Site& at, Instruction x) {
  if (x.shape().is_scalar()) return x;
  if (x.is(kBroadcast) && count(x.operand(0)) == 1) return reshaped(at, x.operand(0), {});
  return at.build.constant(splat_of(x));
}

Instruction filled(const Site& at, Instruction scalar) {
  return broadcast_to(at, scalar, at.shape.dimensions());
}

Instruction filled(const Site& at, double value) {
  return filled(at, at.build.scalar(at.type, value));
}

Instruction reduce_once(const Site& at, Instruction scalar) {
  const Instruction step = at.root.callee().root();
  const bool in_order = step.operand(0).parameter_number() == 0;
  return at.build.binary(step.opcode(), in_order ? at.second : scalar,
                         in_order ? scalar : at.second);
}

Instruction rebuilt(const Site& at, Instruction original, Span<Instruction> operands,
                    IntSpan dimensions) {
  const Instruction copy =
      at.build.shaped(original.shape().with_dimensions(dimensions)).clone(original, operands);
  for (const Attr key : {Attr::kSharding, Attr::kOrigin}) {
    if (copy.has(key)) copy.erase(key);
  }
  return copy;
}

Instruction rebuilt(const Site& at, Instruction original, Span<Instruction> operands) {
  return rebuilt(at, original, operands, at.shape.dimensions());
}

}  // namespace hlod::algsimp
