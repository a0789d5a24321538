// Collectives, as far as one device can run them.
#include <algorithm>

#include "ir/core/attribute_views.h"
#include "ir/eval/element.h"
#include "ir/eval/indexing.h"
#include "ir/eval/operation.h"
#include "ir/verify/device_counts.h"

namespace hlod::eval {
namespace {

[[noreturn]] void fail_devices() { throw Error("it needs more than one device"); }

bool is_alone_in_group(const Operation& op) {
  const std::vector<Ints> groups = int_lists_of(op.attributes(), Attr::kReplicaGroups);
  if (std::ranges::any_of(groups, [](const Ints& group) { return group.size() > 1; })) return false;
  if (!groups.empty() && op.attributes().flag(Attr::kUseGlobalDeviceIds)) return true;
  const auto [replicas, partitions] = device_counts_of(op.module.header());
  const bool spans_partitions = op.attributes().has(Attr::kChannelId) && partitions > 1;
  return !spans_partitions && (!groups.empty() || replicas == 1);
}

// The operands, as the value of a collective that has nobody to exchange them with.
Value unexchanged(const Operation& op, const Shape& shape) {
  const bool is_single = op.operands.size() == 1 && op.operands[0].is_tuple() == shape.is_tuple();
  for (size_t i = 0; i < op.operands.size(); ++i) {
    if (!is_single && std::ssize(op.operands) != shape.tuple_size()) fail_devices();
    const Shape& result = is_single ? shape : shape.elements()[i];
    if (result.dimensions() != op.declared_operand(i).dimensions()) fail_devices();
  }
  return is_single ? op.operands[0] : Value::tuple({op.operands.begin(), op.operands.end()});
}

// We are device 0. What nobody sends to is zero.
Value permuted(const Operation& op, const Shape& shape) {
  if (op.attributes().has(Attr::kSliceSizes)) throw Error("its in-place form is not supported");
  const std::vector<Ints> pairs = int_lists_of(op.attributes(), Attr::kSourceTargetPairs);
  if (pairs.empty()) return zeros(op, shape);
  if (std::ranges::any_of(pairs, [](const Ints& pair) { return pair[0] != pair[1]; }))
    fail_devices();
  return std::ranges::count(pairs, Ints{0, 0}) > 0 ? unexchanged(op, shape) : zeros(op, shape);
}

// Copies runs of rows from operand 0 over operand 1.
Literal ragged_all_to_all(const Operation& op) {
  const Literal input =
      convert_array(op.operand(0), op.operand(0).shape().with_type(op.shape.type()));
  Literal result = convert_array(op.operand(1), op.shape);
  const Ints strides = strides_of(result);
  Ints sizes = op.shape.dimensions();
  for (int64_t i = 0; i < op.operand(2).shape().element_count(); ++i) {
    const int64_t from = index_at(op.operand(2), i), to = index_at(op.operand(4), i);
    sizes[0] = index_at(op.operand(3), i);
    if (std::min({from, to, sizes[0]}) < 0 ||
        sizes[0] > std::min(input.shape().dimension(0) - from, op.shape.dimension(0) - to)) {
      throw Error("an offset or a size is out of range");
    }
    op.budget.spend(static_cast<double>(product(sizes)));
    copy_block(input, {from * strides[0], strides}, result, {to * strides[0], strides}, sizes);
  }
  return result;
}

void check_ragged_shapes(const Operation& op) {
  const auto row_of = [](const Shape& shape) { return IntSpan(shape.dimensions()).subspan(1); };
  const auto has_offsets_shape = [&](size_t i) {
    return op.operand(i).shape().dimensions() == op.operand(2).shape().dimensions();
  };
  const Shape& input = op.operand(0).shape();
  if (input.rank() == 0 || op.shape.rank() == 0 ||
      op.operand(1).shape().dimensions() != op.shape.dimensions() ||
      !std::ranges::equal(row_of(input), row_of(op.shape)) || !has_offsets_shape(3) ||
      !has_offsets_shape(4)) {
    throw Error("the shapes of its operands do not match");
  }
}

}  // namespace

Value run_collective(const Operation& op) {
  const Opcode opcode = op.instruction.opcode;
  if (opcode == Opcode::kCollectivePermute) return permuted(op, op.shape);
  if (opcode == Opcode::kCollectivePermuteStart) {
    const Value received = permuted(op, op.output(1));
    return with_context(op, {unexchanged(op, op.output(0)), received});
  }
  if (!is_alone_in_group(op)) fail_devices();
  if (opcode == Opcode::kAllGatherStart)
    return with_context(op, {unexchanged(op, op.output(0)), unexchanged(op, op.output(1))});
  if (opcode != Opcode::kRaggedAllToAll) return unexchanged(op, op.shape);
  return run_kernel(
      [](const Operation& ragged) {
        check_ragged_shapes(ragged);
        return ragged_all_to_all(ragged);
      },
      op);
}

}  // namespace hlod::eval
