// The few custom calls that mean the same on every backend.
#include <algorithm>
#include <array>
#include <string>

#include "ir/core/attribute_views.h"
#include "ir/eval/operation.h"

namespace hlod::eval {
namespace {

// They say where or how a value is kept, and leave it as it is.
constexpr auto kAnnotations =
    std::to_array<std::string_view>({"LayoutConstraint", "MoveToDevice", "MoveToHost", "Pin",
                                     "Sharding", "Unpin", "annotate_device_placement"});
constexpr auto kAllocations = std::to_array<std::string_view>({"AllocateBuffer", "CreateBuffer"});
constexpr std::string_view kTopK = "TopK";

bool is_topk(const Operation& op) {
  if (op.operands.size() != 1 || op.operands[0].is_tuple() || op.shape.tuple_size() != 2)
    return false;
  const Ints& input = op.operand(0).shape().dimensions();
  const Ints& output = op.output(0).dimensions();
  return !input.empty() && output == op.output(1).dimensions() && output.size() == input.size() &&
         std::equal(input.begin(), input.end() - 1, output.begin()) &&
         output.back() <= input.back();
}

}  // namespace

bool is_known_custom_call(const Instruction& instruction) {
  const std::string target = string_of(instruction.attributes, Attr::kCustomCallTarget);
  return std::ranges::count(kAnnotations, target) > 0 ||
         std::ranges::count(kAllocations, target) > 0 || target == kTopK;
}

Value run_custom_call(const Operation& op) {
  const std::string target = string_of(op.attributes(), Attr::kCustomCallTarget);
  if (std::ranges::count(kAnnotations, target) > 0 && op.operands.size() == 1 &&
      equal_ignoring_layout(held_shape(op.declared_operand(0)), op.shape)) {
    return op.operands[0];
  }
  if (std::ranges::count(kAllocations, target) > 0) return zeros(op, op.shape);
  if (target == kTopK && is_topk(op)) return run_kernel(run_topk, op);
  throw Error("the target " + std::string(op.attributes().text(Attr::kCustomCallTarget)) +
              " is code outside the module");
}

}  // namespace hlod::eval
