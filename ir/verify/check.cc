#include "ir/verify/check.h"

#include <algorithm>

#include "ir/core/limits.h"

namespace hlod::verify {

void Dimensions::set(int64_t d, int64_t size, bool is_dynamic) {
  sizes_[d] = size;
  if (d >= limits::kRank) return;
  const uint64_t bit = uint64_t{1} << d;
  dynamic_ = is_dynamic ? dynamic_ | bit : dynamic_ & ~bit;
}

Shape Dimensions::of(ElementType type) const {
  return Shape::array(type, Ints(sizes_.begin(), sizes_.end()), Layout::row_major(sizes_.size()),
                      dynamic_);
}

void Check::require_operands(int64_t count) {
  if (operand_count() == count) return;
  fail(Anchor::kOpcode, Code::kOperandCount, "this ", opcode(), " takes ", Count{count, "operand"},
       ", found ", operand_count());
}

void Check::fail_missing_operand(int64_t i) {
  fail(Anchor::kOpcode, Code::kOperandCount, opcode(), " takes at least ", Count{i + 1, "operand"},
       ", found ", operand_count());
}

void Check::fail_not_array(int64_t i) {
  fail(Operand{i}, Code::kOperandShape, Operand{i}, " of ", opcode(), ": expected an array, found ",
       operand(i));
}

const Shape& Check::array_of_rank_at_least(int64_t i, int64_t rank) {
  const Shape& shape = array(i);
  if (shape.rank() >= rank) return shape;
  fail(Operand{i}, Code::kOperandShape, Operand{i}, " of ", opcode(), ": expected at least ",
       Count{rank, "dimension"}, ", found ", shape);
}

std::vector<Shape> Check::operands() {
  std::vector<Shape> shapes;
  shapes.reserve(instruction_.operands.size());
  for (InstructionId id : instruction_.operands) shapes.push_back(module_[id].shape);
  return shapes;
}

bool Check::expect_operand(int64_t i, const Shape& expected, Match match) {
  if (matches(expected, operand(i), match)) return true;
  report(Operand{i}, Code::kOperandShape, Operand{i}, " of ", opcode(), ": ",
         mismatch_text(expected, operand(i), match));
  return false;
}

bool Check::expect_dimensions(int64_t i, IntSpan expected) {
  const Shape& shape = array(i);
  return std::ranges::equal(shape.dimensions(), expected) ||
         expect_operand(i, Shape::array(shape.type(), Ints(expected.begin(), expected.end())));
}

bool Check::expect_type(int64_t i, bool is_right, std::string_view kind) {
  if (is_right) return true;
  report(Operand{i}, Code::kElementType, Operand{i}, " of ", opcode(), ": expected ", kind,
         " elements, found ", operand(i));
  return false;
}

bool Check::expect_type_of(int64_t i, int64_t model) {
  const ElementType type = array(model).type();
  return same_but_for_precision(array(i).type(), type) || expect_type(i, false, name_of(type));
}

bool Check::expect_scalar(int64_t i) { return expect_dimensions(i, {}); }

bool Check::expect_at_least(Attr key, int64_t least) {
  const int64_t value = attributes().integer(key, least);
  if (value >= least) return true;
  report(key, Code::kOutOfRange, key, ": expected at least ", least, ", found ", value);
  return false;
}

void Check::require_in_range(Attr key, int64_t d, int64_t rank) {
  if (d >= 0 && d < rank) return;
  fail(key, Code::kOutOfRange, key, " names dimension ", d, " of an array of rank ", rank);
}

void Check::require_entries(Attr key, int64_t found, int64_t expected) {
  if (found == expected) return;
  fail(key, Code::kInvalidAttribute, key, ": expected ", Count{expected, "dimension"}, ", found ",
       found);
}

int64_t Check::dimension(Attr key, int64_t rank) {
  require_entries(key, std::ssize(ints(key)), 1);
  require_in_range(key, ints(key)[0], rank);
  return ints(key)[0];
}

DimensionSet Check::dimension_set(Attr key, int64_t rank, DimensionSet taken) {
  for (int64_t d : ints(key)) {
    require_in_range(key, d, std::min<int64_t>(rank, limits::kRank));
    if (taken.contains(d)) {
      fail(key, Code::kInvalidAttribute, key, " names dimension ", d, ", which is already in use");
    }
    taken.insert(d);
  }
  return taken;
}

int64_t Check::sum(int64_t a, int64_t b) {
  int64_t total = 0;
  if (!__builtin_add_overflow(a, b, &total)) return total;
  fail(Anchor::kOpcode, Code::kOutOfRange, "a size overflows: ", a, " + ", b);
}

int64_t Check::product(int64_t a, int64_t b) {
  int64_t total = 0;
  if (!__builtin_mul_overflow(a, b, &total)) return total;
  fail(Anchor::kOpcode, Code::kOutOfRange, "a size overflows: ", a, " * ", b);
}

const Shape& Check::declared_array() {
  if (declared().is_array()) return declared();
  fail(Anchor::kShape, Code::kShapeMismatch, "result of ", opcode(), ": expected an array, found ",
       declared());
}

void Check::result(const Shape& shape, Match match) {
  if (!id_) {
    inferred_ = shape;
  } else if (!matches(shape, instruction_.shape, match)) {
    report(Anchor::kShape, Code::kShapeMismatch, "result of ", opcode(), ": ",
           mismatch_text(shape, instruction_.shape, match))
        .fault.fix = corrected(shape, instruction_.shape, match).text();
  }
}

bool Check::is_declared(ElementType type, IntSpan dimensions) const {
  return id_ && same_but_for_precision(type, instruction_.shape.type()) &&
         std::ranges::equal(dimensions, instruction_.shape.dimensions());
}

void Check::result(ElementType type, const Dimensions& dimensions) {
  if (!is_declared(type, dimensions.sizes())) result(dimensions.of(type));
}

void Check::result(ElementType type, const Shape& dimensions_and_layout) {
  if (is_declared(type, dimensions_and_layout.dimensions())) return;
  result(dimensions_and_layout.with_type(type));
}

Finding& Check::add_finding(Place place, Code code, std::string message) {
  const bool is_absent = place.part == Anchor::kAttribute && !names_callees(place.attribute) &&
                         !attributes().has(place.attribute);
  if (is_absent) place = Anchor::kOpcode;
  Anchor where = anchor_at(id_, place.part);
  where.operand = static_cast<uint32_t>(place.operand);
  where.attribute = place.attribute;
  Finding& finding = findings_.emplace_back(where, code, std::move(message));
  if (place.part == Anchor::kOperand) {
    finding.note(anchor_at(instruction_.operands[place.operand]), "the operand is defined here");
  }
  return finding;
}

}  // namespace hlod::verify
