// Operations that run computations on whole operands, and calls out of the module.
#include <absl/strings/numbers.h>

#include "ir/syntax/shape_parser.h"
#include "ir/verify/callee.h"
#include "ir/verify/rules/rules.h"

namespace hlod::verify {
namespace {

void expect_composite_attributes(Check& check) {
  const auto field = [&](std::string_view name) {
    return field_of(check.attributes(), Attr::kFrontendAttributes, name);
  };
  if (field("composite.name").value_or("").empty()) {
    check.report(Attr::kIsComposite, Code::kInvalidAttribute,
                 "a composite call needs composite.name in its frontend_attributes");
  }
  uint64_t number = 0;
  const std::string version = field("composite.version").value_or("0");
  if (!absl::SimpleAtoi(version, &number)) {
    check.report(Attr::kFrontendAttributes, Code::kInvalidAttribute,
                 "composite.version: expected a whole number, found \"", version, "\"");
  }
}

const Shape* subshape_at(const Shape& shape, IntSpan index) {
  const std::optional<uint32_t> node = shape.node_at(index);
  return node ? &shape.subshape(*node) : nullptr;
}

// Pinning and unpinning alias an array with the buffer that holds it.
const Shape& contents(const Shape& shape) {
  return shape.is_buffer() ? shape.buffer_contents() : shape;
}

// One element may live in another memory space than its alias.
Match alias_match(const Check& check, const Shape& input) {
  const bool is_one = input.is_array() && input.element_count() == 1;
  return check.exact(is_one ? Match::kAllButMemorySpace : Match::kWholeLayout);
}

void expect_constraints_fit(Check& check) {
  constexpr Attr kKey = Attr::kOperandLayoutConstraints;
  if (!check.attributes().has(kKey)) return;
  const std::vector<Shape> constraints = shapes_of(check.attributes(), kKey);
  if (std::ssize(constraints) != check.operand_count()) {
    check.report(kKey, Code::kInvalidAttribute, kKey, ": expected ",
                 Count{check.operand_count(), "shape"}, ", found ", std::ssize(constraints));
    return;
  }
  for (int64_t i = 0; i < check.operand_count(); ++i) check.expect_operand(i, constraints[i]);
}

}  // namespace

void expect_aliases_fit(Check& check) {
  constexpr Attr kKey = Attr::kOutputToOperandAliasing;
  if (!check.attributes().has(kKey)) return;
  for (const OutputAlias& alias : output_aliases_of(check.attributes())) {
    const bool has_operand = alias.operand >= 0 && alias.operand < check.operand_count();
    const Shape* input =
        has_operand ? subshape_at(check.operand(alias.operand), alias.operand_index) : nullptr;
    const Shape* output = subshape_at(check.declared(), alias.output_index);
    if (output == nullptr) {
      check.report(kKey, Code::kInvalidAlias, "the result has no element ", alias.output_index);
    } else if (input == nullptr) {
      check.report(kKey, Code::kInvalidAlias, "there is no element ", alias.operand_index, " of ",
                   Operand{alias.operand});
    } else if (const Match match = alias_match(check, *input);
               !matches(contents(*input), contents(*output), match)) {
      check.report(kKey, Code::kInvalidAlias, "output ", alias.output_index, " cannot alias ",
                   Operand{alias.operand}, ": ",
                   mismatch_text(contents(*input), contents(*output), match));
    }
  }
}

void call_rule(Check& check) {
  if (check.attributes().flag(Attr::kIsComposite)) expect_composite_attributes(check);
  const Callee callee(check, 0, Attr::kToApply, "the callee");
  callee.expect_operands_as_arguments(check.exact());
  check.result(callee.result(), check.exact());
}

void fusion_rule(Check& check) {
  const Callee fused(check, 0, Attr::kCalls, "the fused computation");
  const int64_t count = fused.parameter_count();
  if (count < check.operand_count()) {
    check.only_warn([&] { fused.expect_parameter_count(check.operand_count()); });
    for (int64_t i = 0; i < count; ++i) fused.expect_argument(i, i, check.exact());
  } else {
    fused.expect_operands_as_arguments(check.exact());
  }
  check.result(fused.result(), check.exact());
  expect_aliases_fit(check);
}

void while_rule(Check& check) {
  const Callee body(check, 0, Attr::kBody, "the body");
  const Callee condition(check, 1, Attr::kCondition, "the condition");
  body.expect_operands_as_arguments(check.exact());
  condition.expect_operands_as_arguments(check.exact());
  body.expect_result(check.operand(0), check.exact());
  condition.expect_scalar_result(ElementType::kPred);
  check.result(check.operand(0), check.exact());
}

void conditional_rule(Check& check) {
  const int64_t count = std::ssize(check.instruction().callees);
  const bool is_binary = check.operand(0).type() == ElementType::kPred;
  check.expect_operand(
      0, Shape::scalar(is_binary && count == 2 ? ElementType::kPred : ElementType::kS32));
  check.require_operands(count + 1);
  const auto branch = [&](int64_t i) {
    if (!is_binary || count != 2) return Callee(check, i, Attr::kBranchComputations, "a branch");
    return i == 0 ? Callee(check, 0, Attr::kTrueComputation, "the true branch")
                  : Callee(check, 1, Attr::kFalseComputation, "the false branch");
  };
  const Shape& result = branch(0).result();
  for (int64_t i = 0; i < count; ++i) {
    if (branch(i).expect_parameter_count(1)) branch(i).expect_argument(0, i + 1, check.exact());
    branch(i).expect_result(result, check.exact());
  }
  check.result(result, check.exact());
}

void custom_call_rule(Check& check) {
  expect_constraints_fit(check);
  expect_aliases_fit(check);
  if (check.attributes().text(Attr::kApiVersion) == "API_VERSION_UNSPECIFIED") {
    check.report(Attr::kApiVersion, Code::kLegacyForm,
                 "a custom call without an API version is older HLO; today's XLA does not read it");
  }
  if (check.attributes().text(Attr::kCustomCallTarget) == "\"GetRngSeed\"") {
    check.require_operands(0);
    check.result(ElementType::kU64, Dimensions());
  }
}

}  // namespace hlod::verify
