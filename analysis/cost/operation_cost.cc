#include "analysis/cost/operation_cost.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "analysis/cost/formulas.h"
#include "analysis/cost/fusion_bytes.h"
#include "analysis/cost/library_calls.h"
#include "analysis/flow/call_graph.h"
#include "ir/core/attribute_views.h"

namespace hlod {
namespace {

double all_elements(const Shape& shape) {
  double count = shape.is_array() ? elements_of(shape) : 0;
  for (const Shape& element : shape.elements()) count += all_elements(element);
  return count;
}

double window_elements(const std::vector<WindowDimension>& window) {
  double count = 1;
  for (const WindowDimension& dimension : window) count *= static_cast<double>(dimension.size);
  return count;
}

// A window that spans one whole dimension from each position is a reduction and a broadcast.
double reduce_window_steps(const Instruction& instruction) {
  const std::vector<WindowDimension> window = window_of(instruction.attributes);
  const double outputs = elements_of(first_result(instruction.shape));
  for (int64_t d = 0; d < std::ssize(window) && instruction.shape.is_array(); ++d) {
    const double size = extent_of(instruction.shape, d);
    const bool spans_it = static_cast<double>(window[d].padding_low) == size - 1 &&
                          window[d].padding_high == window[d].padding_low &&
                          static_cast<double>(window[d].size) == 2 * size - 1;
    if (size > 1 && spans_it && window_elements(window) == 2 * size - 1)
      return outputs / size + size - 1;
  }
  return outputs * (window_elements(window) - 1);
}

// Whether a transpose leaves every element where it is.
bool moves_nothing(const Shape& operand, const Instruction& transpose) {
  const Ints& permutation = transpose.attributes.ints(Attr::kDimensions);
  Ints from = operand.layout().minor_to_major, to;
  for (const int64_t d : transpose.shape.layout().minor_to_major) {
    to.push_back(d < std::ssize(permutation) ? permutation[d] : d);
  }
  for (Ints* order : {&from, &to}) {
    std::erase_if(*order, [&](int64_t d) { return extent_of(operand, d) == 1; });
  }
  return from == to;
}

class OperationCost {
 public:
  OperationCost(const Module& module, const Instruction& instruction,
                absl::FunctionRef<Cost(ComputationId)> applied)
      : module_(module), instruction_(instruction), result_(instruction.shape), applied_(applied) {}

  Cost arithmetic() const {
    const Attributes& attributes = instruction_.attributes;
    switch (instruction_.opcode) {
      case Opcode::kCopy:
        return {};
      case Opcode::kDot:
      case Opcode::kScaledDot:
        return {dot_flops(operand(0), result_, attributes.ints(Attr::kLhsContractingDims))};
      case Opcode::kRaggedDot:
        return {ragged_dot_flops()};
      case Opcode::kConvolution:
        return {convolution_flops(attributes, operand(0), operand(1), result_)};
      case Opcode::kTriangularSolve:
        return {triangular_solve_flops(operand(0), operand(1))};
      case Opcode::kCholesky:
        return {cholesky_flops(operand(0))};
      case Opcode::kFft:
        return {fft_flops()};
      case Opcode::kSort:
        return {elements_of(operand(0)) *
                std::ceil(std::log2(std::max(elements_of(operand(0)), 1.0)))};
      case Opcode::kAllReduce:
      case Opcode::kAllReduceStart:
        return {all_elements(result_)};
      case Opcode::kRng:
      case Opcode::kRngBitGenerator:
        return {.transcendentals = all_elements(result_)};
      case Opcode::kMap:
        return calls(0, elements_of(result_));
      case Opcode::kReduce:
        return calls(0, elements_of(operand(0)) - elements_of(first_result(result_)));
      case Opcode::kReduceWindow:
        return calls(0, reduce_window_steps(instruction_));
      case Opcode::kSelectAndScatter:
        return calls(0, elements_of(operand(1)) * (window_elements(window_of(attributes)) - 1)) +
               calls(1, elements_of(operand(1)));
      case Opcode::kScatter:
        return calls(0, elements_of(operand(scatter_arrays() + 1)));
      case Opcode::kScan:  // The body takes a whole slice at each step.
        return calls(0, extent_of(operand(0), attributes.integer(Attr::kDimensions)));
      default:
        break;
    }
    const OpcodeInfo& row = info(instruction_.opcode);
    if (row.is(OpcodeInfo::kTranscendental)) return {.transcendentals = elements_of(result_)};
    return {row.is(OpcodeInfo::kElementwise) ? elements_of(result_) : 0};
  }

  double bytes() const {
    switch (instruction_.opcode) {
      case Opcode::kAddDependency:
      case Opcode::kAfterAll:
      case Opcode::kBitcast:
      case Opcode::kConstant:
      case Opcode::kDomain:
      case Opcode::kGetTupleElement:
      case Opcode::kParameter:
        return 0;
      case Opcode::kTuple:
        return shallow_bytes(result_);
      case Opcode::kOutfeed:
        return bytes_in_shape(operand(0));
      case Opcode::kSlice:
      case Opcode::kDynamicSlice:
      case Opcode::kGather:
        return 2 * bytes_in_shape(result_) + bytes_in_shape(operand(1));
      case Opcode::kDynamicUpdateSlice:
        return 2 * bytes_in_shape(operand(1)) + bytes_in_shape(operand(2));
      case Opcode::kScatter:
        return scatter_bytes();
      case Opcode::kCholesky:  // Half of each matrix.
        return bytes_in_shape(result_);
      case Opcode::kTriangularSolve:
        return std::floor(bytes_in_shape(operand(0)) / 2) + 2 * bytes_in_shape(result_);
      case Opcode::kFusion:
        return bytes_of_fusion();
      case Opcode::kTranspose:
        if (moves_nothing(operand(0), instruction_)) return 0;
        break;
      default:
        if (is_control_flow(instruction_.opcode)) return 0;
    }
    return operand_bytes(module_, instruction_) + bytes_in_shape(result_);
  }

 private:
  const Shape& operand(size_t i) const { return operand_shape(module_, instruction_, i); }
  size_t scatter_arrays() const { return instruction_.operands.size() / 2; }

  Cost calls(size_t callee, double times) const {
    if (callee >= instruction_.callees.size() || !(times > 0)) return {};
    return applied_(instruction_.callees[callee]).without_bytes() * std::min(times, Cost::kMost);
  }

  // Each row meets the matrix of its own group only. Where the contracted dimension is the ragged
  // one, the result has a dimension for the groups, which share the work.
  double ragged_dot_flops() const {
    const Ints& contracting = instruction_.attributes.ints(Attr::kLhsContractingDims);
    const double flops = dot_flops(operand(0), result_, contracting);
    const bool has_groups =
        std::ranges::count(contracting, instruction_.attributes.integer(Attr::kLhsRaggedDims)) > 0;
    return has_groups ? flops / std::max(extent_of(result_, 0), 1.0) : flops;
  }

  double fft_flops() const {
    constexpr double kComplexMultiplyAdd = 8;
    double flops = kComplexMultiplyAdd * elements_of(operand(0));
    for (const int64_t length : instruction_.attributes.ints(Attr::kFftLength)) {
      flops *= static_cast<double>(std::bit_width(static_cast<uint64_t>(length) / 2));
    }
    return flops;
  }

  // The updates are read, and so are the elements that they meet, which are then written.
  double scatter_bytes() const {
    double bytes = bytes_in_shape(operand(scatter_arrays()));
    for (size_t i = scatter_arrays() + 1; i < instruction_.operands.size(); ++i) {
      bytes += 3 * bytes_in_shape(operand(i));
    }
    return bytes;
  }

  // A backend's own kernel for a gather or a scatter does not touch the whole table.
  double bytes_of_fusion() const {
    if (instruction_.attributes.text(Attr::kKind) == "kCustom") {
      for (const InstructionId id : module_.instructions(instruction_.callees[0])) {
        if (module_[id].opcode != Opcode::kGather && module_[id].opcode != Opcode::kScatter)
          continue;
        return OperationCost(module_, module_[id], applied_).bytes();
      }
    }
    return fusion_bytes(module_, instruction_);
  }

  const Module& module_;
  const Instruction& instruction_;
  const Shape& result_;
  absl::FunctionRef<Cost(ComputationId)> applied_;
};

class LocalCost {
 public:
  explicit LocalCost(const Module& module) : module_(module) {}

  std::optional<Cost> of(InstructionId id) {
    const Cost cost = visit(id, 0);
    return is_known_ ? std::optional(cost) : std::nullopt;
  }

 private:
  static constexpr size_t kMostInstructions = 2000;
  static constexpr int kMostDepth = 8;

  Cost visit(InstructionId id, int depth) {
    const Instruction& instruction = module_[id];
    for (const ComputationId callee : instruction.callees) visited_ += module_.size(callee);
    is_known_ &= !is_control_flow(instruction.opcode) && visited_ <= kMostInstructions &&
                 depth <= kMostDepth;
    if (!is_known_) return {};
    const auto of_callee = [&](ComputationId callee) {
      Cost sum;
      for (const InstructionId inner : module_.instructions(callee)) sum += visit(inner, depth + 1);
      return sum;
    };
    const std::optional<Cost> own = own_cost(module_, id, of_callee);
    is_known_ &= own.has_value();
    if (instruction.opcode != Opcode::kFusion) return own.value_or(Cost());
    return own.value_or(Cost()) + of_callee(instruction.callees[0]).without_bytes();
  }

  const Module& module_;
  size_t visited_ = 0;
  bool is_known_ = true;
};

}  // namespace

bool runs_callees(Opcode opcode) { return opcode == Opcode::kFusion || is_control_flow(opcode); }

std::optional<Cost> own_cost(const Module& module, InstructionId id,
                             absl::FunctionRef<Cost(ComputationId)> applied) {
  const Instruction& instruction = module[id];
  if (instruction.opcode == Opcode::kCustomCall) return library_call_cost(module, instruction);
  if (instruction.opcode == Opcode::kOpaque || instruction.opcode == Opcode::kPlaceholder)
    return std::nullopt;
  const OperationCost operation(module, instruction, applied);
  Cost cost = operation.arithmetic();
  cost.bytes = operation.bytes();
  return cost * 1;  // Which holds it below Cost::kMost.
}

std::optional<Cost> local_cost(const Module& module, InstructionId id) {
  return LocalCost(module).of(id);
}

}  // namespace hlod
