// Operations that put the same elements in other places.
#include "ir/verify/rules/rules.h"

namespace hlod::verify {
namespace {

void expect_same_element_count(Check& check) {
  const Shape& operand = check.array(0);
  const Shape& declared = check.declared_array();
  if (operand.element_count() != declared.element_count()) {
    check
        .report(Anchor::kShape, Code::kShapeMismatch, check.opcode(), " cannot turn ", operand,
                " (", Count{operand.element_count(), "element"}, ") into ", declared, " (",
                declared.element_count(), ")")
        .note(anchor_at(check.instruction().operands[0]), "the operand is defined here");
    return;
  }
  check.result(operand.type(), declared);
}

void expect_size_operand(Check& check, int64_t i) {
  check.expect_operand(i, Shape::scalar(ElementType::kS32));
}

}  // namespace

// Until layouts are assigned, a bitcast means nothing that could be checked.
void bitcast_rule(Check& check) {
  const Shape& operand = check.operand(0);
  const Shape& declared = check.declared();
  if (!check.layout_sensitive() || !operand.is_array() || !declared.is_array()) return;
  if (unpadded_bytes(operand) == unpadded_bytes(declared)) return;
  check.report(Anchor::kShape, Code::kShapeMismatch, "bitcast cannot turn ", operand, " (",
               Count{unpadded_bytes(operand), "byte"}, ") into ", declared, " (",
               unpadded_bytes(declared), ")");
}

void broadcast_rule(Check& check) {
  const Shape& operand = check.array(0);
  const Ints& targets = check.ints(Attr::kDimensions);
  check.require_entries(Attr::kDimensions, std::ssize(targets), operand.rank());
  const Shape& declared = check.declared_array();
  check.dimension_set(Attr::kDimensions, declared.rank());
  Dimensions result(declared);
  for (int64_t d = 0; d < operand.rank(); ++d) {
    result.set(targets[d], operand.dimension(d), operand.is_dynamic(d));
  }
  check.result(operand.type(), result);
}

void reshape_rule(Check& check) { expect_same_element_count(check); }

void dynamic_reshape_rule(Check& check) {
  for (int64_t i = 1; i < check.operand_count(); ++i) expect_size_operand(check, i);
  expect_same_element_count(check);
  check.require_operands(1 + check.declared().rank());
}

void transpose_rule(Check& check) {
  const Shape& operand = check.array(0);
  const Ints& permutation = check.ints(Attr::kDimensions);
  check.require_entries(Attr::kDimensions, std::ssize(permutation), operand.rank());
  check.dimension_set(Attr::kDimensions, operand.rank());
  Dimensions result;
  for (int64_t d : permutation) result.add(operand, d);
  check.result(operand.type(), result);
}

void reverse_rule(Check& check) {
  check.dimension_set(Attr::kDimensions, check.array(0).rank());
  check.result(check.operand(0));
}

void concatenate_rule(Check& check) {
  const Shape& first = check.array(0);
  const int64_t axis = check.dimension(Attr::kDimensions, first.rank());
  ElementType type = first.type();
  Dimensions dimensions(first);
  int64_t total = 0;
  bool is_dynamic = false;
  bool all_fit = true;
  for (int64_t i = 0; i < check.operand_count(); ++i) {
    const Shape& part = check.array(i);
    if (axis < part.rank()) dimensions.set(axis, part.dimension(axis));
    if (!check.expect_type_of(i, 0) || !check.expect_dimensions(i, dimensions.sizes())) {
      all_fit = false;
      continue;
    }
    type = wider(type, part.type());
    total = check.sum(total, part.dimension(axis));
    is_dynamic |= part.is_dynamic(axis);
  }
  dimensions.set(axis, total, is_dynamic);
  if (all_fit) check.result(type, dimensions);
}

void pad_rule(Check& check) {
  const Shape& operand = check.array(0);
  if (check.expect_type_of(1, 0)) check.expect_scalar(1);
  const std::vector<PaddingDimension> padding = padding_of(check.attributes());
  check.require_entries(Attr::kPadding, std::ssize(padding), operand.rank());
  Dimensions result;
  for (int64_t d = 0; d < operand.rank(); ++d) {
    const auto [low, high, interior] = padding[d];
    if (interior < 0) {
      check.fail(Attr::kPadding, Code::kOutOfRange, "the interior padding of dimension ", d,
                 " is negative");
    }
    const int64_t gaps = std::max<int64_t>(operand.dimension(d) - 1, 0);
    const int64_t spread = check.sum(operand.dimension(d), check.product(gaps, interior));
    const int64_t size = check.sum(check.sum(spread, low), high);
    if (size < 0) {
      check.fail(Attr::kPadding, Code::kOutOfRange, "padding leaves dimension ", d,
                 " with a size of ", size);
    }
    result.add(size, operand.is_dynamic(d));
  }
  check.result(operand.type(), result);
}

void get_dimension_size_rule(Check& check) {
  check.dimension(Attr::kDimensions, check.array(0).rank());
  check.result(ElementType::kS32, Dimensions());
}

void set_dimension_size_rule(Check& check) {
  const Shape& operand = check.array(0);
  expect_size_operand(check, 1);
  const int64_t d = check.dimension(Attr::kDimensions, operand.rank());
  Dimensions result(operand);
  result.set(d, operand.dimension(d), /*is_dynamic=*/true);
  check.result(operand.type(), result);
}

}  // namespace hlod::verify
