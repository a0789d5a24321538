#include "patterns.h"

#include <algorithm>
#include <functional>

namespace hlod::algsimp {
namespace {

bool is_row_major(Shape shape) {
  return shape.has_plain_layout() && std::ranges::is_sorted(shape.minor_to_major(), std::greater());
}

bool is_plain_array(Shape shape, bool layout_counts) {
  return shape.is_array() && !shape.is_dynamic() && (!layout_counts || is_row_major(shape));
}

// A variadic reduction or sort: result i has the type of operand i.
bool has_plain_results(Instruction x, Shape shape, bool layout_counts) {
  const auto results = static_cast<size_t>(shape.tuple_size());
  if (results == 0 || x.operand_count() < results) return false;
  for (size_t i = 0; i < x.operand_count(); ++i) {
    const Shape operand = x.operand(i).shape();
    const Shape result = shape.element(static_cast<int64_t>(i % results));
    if (!is_plain_array(operand, layout_counts) || !is_plain_array(result, layout_counts) ||
        operand.type() != result.type()) {
      return false;
    }
  }
  return true;
}

bool chooses_its_type(Opcode opcode) {
  return opcode == kConvert || opcode == kBitcastConvert || opcode == kDot ||
         opcode == kConvolution;
}

bool is_inexact(ElementType type) { return is_float(type) || is_complex(type); }

// Of a complex number, that of its parts.
ElementType precision_of(ElementType type) {
  if (type == ElementType::kC64) return ElementType::kF32;
  return type == ElementType::kC128 ? ElementType::kF64 : type;
}

// The scalar that `x` broadcasts, or `x`.
Instruction source_of(Instruction x) {
  if (!x.is(kBroadcast)) return x;
  const Instruction source = x.operand(0);
  return source.shape().is_scalar() && source.type() == x.type() ? source : x;
}

}  // namespace

bool has_plain_shapes(Instruction x) {
  const bool layout_counts = Module::of(x).is_late();
  const Shape shape = x.shape();
  if (!is_plain_array(shape, layout_counts)) {
    return shape.is_tuple() && has_plain_results(x, shape, layout_counts);
  }
  ElementType precision = precision_of(shape.type());
  for (size_t i = 0, operands = x.operand_count(); i < operands; ++i) {
    const Shape operand = x.operand(i).shape();
    if (operand == shape) continue;
    if (!is_plain_array(operand, layout_counts)) return false;
    const ElementType type = operand.type();
    if (!is_inexact(type)) continue;
    const ElementType own = precision_of(type);
    if (is_float(precision) && own != precision && !chooses_its_type(x.opcode())) return false;
    precision = own;
  }
  return true;
}

bool has_control_predecessor(Instruction x) {
  return x.has_control_edges() && !x.control_predecessors().empty();
}

bool is_plain(Instruction x) {
  return has_plain_shapes(x) && !x.is_marked_in_place() && !has_control_predecessor(x) &&
         x.allows(Action::kRewrite);
}

Literal splat_of(Instruction x) {
  const Opcode opcode = x.opcode();
  if (opcode == kConstant) return x.shape().is_array() ? x.splat() : Literal();
  if (opcode != kBroadcast) return {};
  const Instruction source = x.operand(0);
  return source.is(kConstant) && source.type() == x.type() ? source.splat() : Literal();
}

bool is_all(Instruction x, double value) { return is_splat(x) && match(x, m::splat(value)); }

bool same_value(Instruction a, Instruction b) {
  if (source_of(a) == source_of(b)) return true;
  const Literal of_a = splat_of(a);
  const Literal of_b = of_a ? splat_of(b) : Literal();
  return of_b && of_a.same_bits(of_b);
}

bool is_uniform(Instruction x) {
  return (x.is(kBroadcast) && count(x.operand(0)) == 1 && is_plain(x)) || is_splat(x);
}

IntSpan peek(Instruction x, Attr key) {
  const hlod_ints ints =
      x.run()->api->attribute_ints(x.run(), x.handle(), static_cast<hlod_word>(key));
  return IntSpan(ints.data, ints.size);
}

}  // namespace hlod::algsimp
