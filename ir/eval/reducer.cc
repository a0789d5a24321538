#include "ir/eval/reducer.h"

#include <algorithm>
#include <utility>

#include "ir/eval/indexing.h"
#include "ir/eval/kernels/lanes.h"

namespace hlod::eval {
namespace {

// Outputs accumulate in the computation's own types, which mixed precision lets be wider.
ElementType accumulator_type(const Module& module, ComputationId computation, size_t i) {
  return module[module.parameters(computation)[i]].shape.type();
}

ScalarFunction make_function(const Operation& op, ComputationId computation,
                             const OperandArrays& inputs) {
  std::vector<ElementType> results;
  for (size_t i = 0; i < inputs.size(); ++i)
    results.push_back(accumulator_type(op.module, computation, i));
  std::vector<ElementType> arguments = results;
  arguments.insert(arguments.end(), inputs.types.begin(), inputs.types.end());
  const int64_t lanes =
      std::max(op.output(0).element_count(), op.operand(0).shape().element_count());
  return {op, computation, arguments, std::move(results), lanes};
}

}  // namespace

std::optional<Opcode> sole_operation(const Module& module, ComputationId reducer) {
  const Instruction& root = module[module[reducer].root];
  if (module.size(reducer) != 3 ||
      !std::ranges::is_permutation(root.operands, module.parameters(reducer)))
    return std::nullopt;
  return root.opcode;
}

Reducer::Reducer(const Operation& op, ComputationId computation, OperandArrays inputs,
                 size_t first_initial)
    : op_(op), inputs_(std::move(inputs)), function_(make_function(op, computation, inputs_)) {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const Shape shape = op.output(i).with_type(accumulator_type(op.module, computation, i));
    op.budget.require(value_bytes(shape));
    const Literal& start = op.operand(first_initial + i);
    outputs_.push_back(start.shape().rank() == 0
                           ? filled(shape, convert_array(start, Shape::scalar(shape.type())))
                           : op.take_operand(first_initial + i, shape));
  }
  using enum Opcode;
  const ElementType type = inputs_.types[0];
  const Opcode opcode = sole_operation(op.module, computation).value_or(kOpaque);
  for (const InstructionId id : op.module.instructions(computation)) {
    if (op.module[id].shape.type() != type) return;
  }
  kernel_ = fold_kernel(opcode, type);
  is_order_free_ =
      (opcode == kMaximum || opcode == kMinimum || opcode == kAnd || opcode == kOr ||
       opcode == kXor || (is_integer(type) && (opcode == kAdd || opcode == kMultiply)));
}

// Folds the inputs at `offsets` into the first arguments, lane by lane.
void Reducer::accumulate(int64_t base, IntSpan offsets) {
  const size_t count = inputs_.size();
  for (size_t i = 0; i < count; ++i)
    gather_lanes(byte_width(inputs_.types[i]), inputs_.data[i], base, offsets,
                 function_.argument(count + i));
  function_.call(std::ssize(offsets));
  for (size_t i = 0; i < count; ++i) function_.load(i, function_.result(i), 0, std::ssize(offsets));
}

void Reducer::fold(IntSpan outputs, IntSpan starts, IntSpan terms) {
  if (!is_order_free_ || std::ssize(terms) < 4 * kLanes || std::ssize(outputs) > kLanes / 8)
    return fold_running({outputs, starts, Offsets(terms)});
  for (size_t i = 0; i < outputs.size(); ++i) fold_in_any_order(outputs[i], starts[i], terms);
}

void Reducer::fold_running(const FoldLines& lines) {
  const auto& [outputs, starts, terms, stops] = lines;
  if (terms.size() == 0) return;
  if (kernel_) {
    op_.budget.spend(static_cast<double>(outputs.size()) * static_cast<double>(terms.size()));
    return kernel_(inputs_.data[0], outputs_[0].bytes().data(), lines);
  }
  const size_t first_stop = terms.size() - stops.size();
  for (size_t first = 0; first < outputs.size(); first += kLanes) {
    const size_t lanes = std::min<size_t>(kLanes, outputs.size() - first);
    const IntSpan to = outputs.subspan(first, lanes), from = starts.subspan(first, lanes);
    for (size_t i = 0; i < outputs_.size(); ++i) {
      gather_lanes(byte_width(outputs_[i].shape().type()), outputs_[i].bytes().data(), stops[0], to,
                   function_.argument(i));
    }
    for (size_t k = 0; k < terms.size(); ++k) {
      accumulate(terms[k], from);
      for (size_t i = 0; k >= first_stop && i < outputs_.size(); ++i) {
        scatter_lanes(byte_width(outputs_[i].shape().type()), function_.argument(i),
                      outputs_[i].bytes().data(), stops[k - first_stop], to);
      }
    }
  }
}

// With few outputs, the terms of one take the lanes.
void Reducer::fold_in_any_order(int64_t output, int64_t start, IntSpan terms) {
  const int width = byte_width(inputs_.types[0]);
  gather_lanes(width, inputs_.data[0], start, terms.first(kLanes), function_.argument(0));
  for (size_t first = kLanes; first < terms.size(); first += kLanes)
    accumulate(start, terms.subspan(first, std::min<size_t>(kLanes, terms.size() - first)));
  for (int64_t half = kLanes / 2; half > 0; half /= 2) {
    function_.load(1, function_.argument(0), half, half);
    function_.call(half);
    function_.load(0, function_.result(0), 0, half);
  }
  function_.load(1, outputs_[0].bytes().data(), output, 1);
  function_.call(1);
  scatter_lanes(width, function_.result(0), outputs_[0].bytes().data(), 0, {&output, 1});
}

void Reducer::combine(int64_t to, int64_t from) {
  const size_t slot = static_cast<size_t>(to) % kSlots;
  if (taken_slots_[slot] || std::ssize(pending_outputs_) == kLanes) flush();
  taken_slots_[slot] = true;
  pending_outputs_.push_back(to);
  pending_inputs_.push_back(from);
}

void Reducer::flush() {
  fold_running({pending_outputs_, pending_inputs_});
  pending_outputs_.clear();
  pending_inputs_.clear();
  taken_slots_.reset();
}

Literal Reducer::finish() && {
  flush();
  return op_.pack(std::move(outputs_));
}

}  // namespace hlod::eval
