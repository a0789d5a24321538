#include "ir/verify/callee.h"

namespace hlod::verify {
namespace {

const Shape& shape_of(const Module& module, InstructionId id) {
  static const Shape kUnknown;
  return id ? module[id].shape : kUnknown;
}

bool is_scalar_like(const Shape& shape, ElementType type) {
  return shape.rank() == 0 && same_but_for_precision(shape.type(), type);
}

}  // namespace

Callee::Callee(Check& check, size_t index, Attr key, std::string_view title)
    : check_(check), key_(key), title_(title) {
  if (index >= check.instruction().callees.size()) {
    check.fail(Anchor::kOpcode, Code::kInvalidAttribute, check.opcode(), " needs ", key);
  }
  id_ = check.instruction().callees[index];
}

const Shape& Callee::result() const { return shape_of(check_.module(), check_.module()[id_].root); }

const Shape& Callee::parameter(int64_t number) const {
  return shape_of(check_.module(), check_.module().parameter(id_, number));
}

bool Callee::expect_parameter_count(int64_t count) const {
  const int64_t found = parameter_count();
  if (found == count) return true;
  check_
      .report(key_, Code::kCalleeSignature, title_, " must take ", Count{count, "parameter"},
              ", but takes ", found)
      .note(anchor_at(id_), "it is defined here")
      .unless_broken(id_);
  return false;
}

void Callee::expect_parameter(int64_t number, const Shape& expected, Match match) const {
  const InstructionId parameter = check_.module().parameter(id_, number);
  if (!parameter || matches(expected, check_.module()[parameter].shape, match)) return;
  check_
      .report(key_, Code::kCalleeSignature, "parameter ", number, " of ", title_, ": ",
              mismatch_text(expected, check_.module()[parameter].shape, match))
      .note(anchor_at(parameter), "the parameter is defined here");
}

void Callee::expect_scalar_parameter(int64_t number, ElementType type) const {
  if (!is_scalar_like(parameter(number), type)) {
    expect_parameter(number, Shape::scalar(type), kAnyPrecision);
  }
}

void Callee::expect_result(const Shape& expected, Match match) const {
  if (matches(expected, result(), match)) return;
  check_
      .report(key_, Code::kCalleeSignature, "result of ", title_, ": ",
              mismatch_text(expected, result(), match))
      .note(anchor_at(id_), "it is defined here")
      .unless_broken(id_);
}

void Callee::expect_scalar_result(ElementType type) const {
  if (!is_scalar_like(result(), type)) expect_result(Shape::scalar(type), kAnyPrecision);
}

void Callee::expect_argument(int64_t number, int64_t operand, Match match) const {
  const InstructionId parameter = check_.module().parameter(id_, number);
  if (!parameter) return;
  const Shape& expected = check_.module()[parameter].shape;
  if (matches(expected, check_.operand(operand), match)) return;
  check_
      .report(Operand{operand}, Code::kCalleeSignature, Operand{operand},
              " does not fit parameter ", number, " of ", title_, ": ",
              mismatch_text(expected, check_.operand(operand), match))
      .note(anchor_at(parameter), "the parameter is defined here");
}

void Callee::expect_operands_as_arguments(Match match) const {
  if (!expect_parameter_count(check_.operand_count())) return;
  for (int64_t i = 0; i < check_.operand_count(); ++i) expect_argument(i, i, match);
}

}  // namespace hlod::verify
