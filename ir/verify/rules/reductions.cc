// Operations that combine or order elements through a computation.
#include "ir/core/scan_inputs.h"
#include "ir/verify/callee.h"
#include "ir/verify/rules/rules.h"

namespace hlod::verify {
namespace {

// The operands are that many arrays, and then an initial value for each.
int64_t reduced_array_count(Check& check) {
  const int64_t count = check.operand_count() / 2;
  if (count == 0 || check.operand_count() % 2 != 0) {
    check.fail(Anchor::kOpcode, Code::kOperandCount, check.opcode(),
               " takes arrays and an initial value for each, found ",
               Count{check.operand_count(), "operand"});
  }
  for (int64_t i = 0; i < count; ++i) {
    check.expect_dimensions(i, check.array(0).dimensions());
    if (check.expect_type_of(count + i, i)) check.expect_scalar(count + i);
  }
  expect_reducer(check, count);
  return count;
}

Dimensions windowed_dimensions(Check& check, const Shape& operand) {
  const std::vector<WindowDimension> window = window_of(check.attributes());
  check.require_entries(Attr::kWindow, std::ssize(window), operand.rank());
  Dimensions result;
  for (int64_t d = 0; d < operand.rank(); ++d) {
    result.add(window_positions(check, window[d], operand.dimension(d)), operand.is_dynamic(d));
  }
  return result;
}

int64_t dilated(Check& check, int64_t size, int64_t dilation) {
  return size == 0 ? 0 : check.sum(check.product(size - 1, dilation), 1);
}

// `length` slices along a new dimension.
Shape stacked(Check& check, const Shape& slice, int64_t axis, int64_t length) {
  if (!slice.is_array() || axis > slice.rank()) {
    check.fail(Attr::kToApply, Code::kCalleeSignature, "slices of ", slice,
               " cannot be stacked along dimension ", axis);
  }
  Ints dimensions = slice.dimensions();
  dimensions.insert(dimensions.begin() + axis, length);
  return Shape::array(slice.type(), std::move(dimensions));
}

// Without inputs, only an output says how many steps there are.
const Shape& first_scan_output(Check& check, int64_t carries) {
  const Shape& declared = check.declared();
  if ((declared.is_tuple() ? declared.tuple_size() : 1) <= carries) {
    check.fail(Anchor::kOpcode, Code::kOperandCount, "a scan needs an input or an output");
  }
  return declared.is_tuple() ? declared.element(0) : declared;
}

}  // namespace

int64_t window_positions(Check& check, const WindowDimension& window, int64_t size) {
  if (std::min({window.size, window.stride, window.base_dilation, window.window_dilation}) < 1) {
    check.fail(Attr::kWindow, Code::kOutOfRange,
               "a window's size, stride and dilations must be positive");
  }
  const int64_t room =
      check.sum(check.sum(dilated(check, size, window.base_dilation), window.padding_low),
                window.padding_high);
  const int64_t extent = dilated(check, window.size, window.window_dilation);
  return extent > room ? 0 : (room - extent) / window.stride + 1;
}

void expect_reducer(Check& check, int64_t count) {
  const Callee reducer(check, 0, Attr::kToApply, "the reducer");
  if (reducer.expect_parameter_count(2 * count)) {
    for (int64_t i = 0; i < 2 * count; ++i) {
      reducer.expect_scalar_parameter(i, check.array(i % count).type());
    }
  }
  if (count == 1 && !reducer.result().is_tuple()) {
    return reducer.expect_scalar_result(check.array(0).type());
  }
  std::vector<Shape> scalars;
  for (int64_t i = 0; i < count; ++i) {
    scalars.push_back(Shape::scalar(check.array(i).type()));
  }
  reducer.expect_result(Shape::tuple(std::move(scalars)), kAnyPrecision);
}

void reduced_result(Check& check, int64_t count, const Dimensions& dimensions) {
  const Shape& scalars = Callee(check, 0, Attr::kToApply, "the reducer").result();
  const auto type_of = [&](int64_t i) {
    const ElementType given = (i < scalars.tuple_size() ? scalars.element(i) : scalars).type();
    const ElementType operand = check.array(i).type();
    return same_but_for_precision(given, operand) ? given : operand;
  };
  if (count == 1 && !scalars.is_tuple()) return check.result(type_of(0), dimensions);
  std::vector<Shape> results;
  for (int64_t i = 0; i < count; ++i) results.push_back(dimensions.of(type_of(i)));
  check.result(Shape::tuple(std::move(results)));
}

void reduce_rule(Check& check) {
  const int64_t count = reduced_array_count(check);
  const Shape& first = check.operand(0);
  const DimensionSet reduced = check.dimension_set(Attr::kDimensions, first.rank());
  Dimensions result;
  for (int64_t d = 0; d < first.rank(); ++d) {
    if (!reduced.contains(d)) result.add(first, d);
  }
  reduced_result(check, count, result);
}

void reduce_window_rule(Check& check) {
  const int64_t count = reduced_array_count(check);
  reduced_result(check, count, windowed_dimensions(check, check.operand(0)));
}

// The step takes a slice of each input and then the carries, and gives a slice of each output and
// then the carries.
void scan_rule(Check& check) {
  const Callee step(check, 0, Attr::kToApply, "the step");
  const int64_t carries = check.attributes().integer(Attr::kNumCarries);
  if (carries < 0 || carries > check.operand_count()) {
    check.fail(Attr::kNumCarries, Code::kOutOfRange, "there cannot be ", carries, " carries among ",
               Count{check.operand_count(), "operand"});
  }
  const int64_t inputs = scan_input_count(check.module(), check.instruction());
  const Shape& scanned = inputs > 0 ? check.array(0) : first_scan_output(check, carries);
  const int64_t axis = check.dimension(Attr::kDimensions, scanned.rank());
  const int64_t length = scanned.dimension(axis);
  if (!step.expect_parameter_count(check.operand_count()) || step.result().is_unknown()) return;
  for (int64_t i = 0; i < inputs; ++i) {
    check.array(i);
    if (!step.parameter(i).is_array()) return step.expect_argument(i, i, kAnyPrecision);
    check.expect_operand(i, stacked(check, step.parameter(i), axis, length), kAnyPrecision);
  }
  std::vector<Shape> results(step.result().elements().begin(), step.result().elements().end());
  if (!step.result().is_tuple()) results.push_back(step.result());
  const int64_t outputs =
      std::max<int64_t>(std::ssize(results) - check.operand_count() + inputs, 0);
  results.resize(outputs);
  for (int64_t i = inputs; i < check.operand_count(); ++i) {
    step.expect_argument(i, i, kAnyPrecision);
    results.push_back(check.operand(i));
  }
  const bool is_bare = results.size() == 1 && !step.result().is_tuple();
  step.expect_result(is_bare ? results[0] : Shape::tuple(results), kAnyPrecision);
  for (int64_t i = 0; i < outputs; ++i) results[i] = stacked(check, results[i], axis, length);
  const bool is_tuple_of_one = results.size() == 1 && check.instruction().shape.is_tuple();
  check.result(is_tuple_of_one ? Shape::tuple(results) : one_or_tuple(results));
}

void select_and_scatter_rule(Check& check) {
  const Shape& operand = check.array(0);
  check.expect_type_of(1, 0);
  if (check.expect_type_of(2, 0)) check.expect_scalar(2);
  const Callee select(check, 0, Attr::kSelect, "the selector");
  const Callee scatter(check, 1, Attr::kScatter, "the reducer");
  for (const Callee& callee : {select, scatter}) {
    if (!callee.expect_parameter_count(2)) continue;
    callee.expect_scalar_parameter(0, operand.type());
    callee.expect_scalar_parameter(1, operand.type());
  }
  select.expect_scalar_result(ElementType::kPred);
  scatter.expect_scalar_result(operand.type());
  check.expect_dimensions(1, windowed_dimensions(check, operand).sizes());
  check.result(operand);
}

void sort_rule(Check& check) {
  const Shape& keys = check.array(0);
  const int64_t count = check.operand_count();
  for (int64_t i = 1; i < count; ++i) check.expect_dimensions(i, keys.dimensions());
  if (check.instruction().callees.empty()) {
    check.report(
        Anchor::kOpcode, Code::kLegacyForm,
        "a sort without a comparator is older HLO; operand 0 is sorted in ascending order");
  } else {
    const Callee comparator(check, 0, Attr::kToApply, "the comparator");
    if (comparator.expect_parameter_count(2 * count)) {
      for (int64_t i = 0; i < 2 * count; ++i) {
        comparator.expect_scalar_parameter(i, check.operand(i / 2).type());
      }
    }
    comparator.expect_scalar_result(ElementType::kPred);
  }
  check.dimension(Attr::kDimensions, keys.rank());
  check.result(one_or_tuple(check.operands()));
}

void topk_rule(Check& check) {
  const Shape& operand = check.array_of_rank_at_least(0, 1);
  const int64_t k = check.attributes().integer(Attr::kK);
  if (k < 0 || k > operand.dimensions().back()) {
    check.fail(Attr::kK, Code::kOutOfRange, "cannot take ", k, " from the last dimension of ",
               operand);
  }
  Dimensions result(operand);
  result.set(operand.rank() - 1, k);
  check.result(Shape::tuple({result.of(operand.type()), result.of(ElementType::kS32)}));
}

}  // namespace hlod::verify
