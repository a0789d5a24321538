#include "ir/eval/collectives.h"

#include <algorithm>
#include <string>
#include <utility>

#include "ir/eval/device_groups.h"
#include "ir/eval/element.h"
#include "ir/eval/indexing.h"
#include "ir/eval/interpreter.h"
#include "ir/eval/kernels/lanes.h"
#include "ir/eval/scalar_function.h"

namespace hlod::eval {
namespace {

[[noreturn]] void fail_devices() { throw Error("it needs more than one device"); }

// One collective among the devices of one group.
class Exchange {
 public:
  Exchange(const Operation& op, GroupOperands members)
      : op_(op), members_(members), size_(std::ssize(members)), outputs_(members.size()) {}

  std::vector<Value> run() && {
    const Opcode opcode = op_.instruction.opcode;
    const bool has_state =
        opcode == Opcode::kAllGatherStart || opcode == Opcode::kCollectivePermuteStart;
    const Shape& shape = has_state ? op_.output(1) : op_.shape;
    for (int64_t i = 0; i < (shape.is_tuple() ? shape.tuple_size() : 1); ++i)
      exchange(i, shape.is_tuple() ? shape.element(i) : shape);

    const auto packed = [](const Shape& as, std::span<const Value> values) {
      return as.is_tuple() ? Value::tuple({values.begin(), values.end()}) : values[0];
    };
    std::vector<Value> results;
    for (int64_t member = 0; member < size_; ++member) {
      const Value result = packed(shape, outputs_[member]);
      results.push_back(has_state
                            ? with_context(op_, {packed(op_.output(0), members_[member]), result})
                            : result);
    }
    return results;
  }

 private:
  // Adds output `i` on every member.
  void exchange(int64_t i, const Shape& shape) {
    using enum Opcode;
    if (size_ == 1 && passes_on(i, shape)) return give_all(members_[0][i]);
    claim(op_.budget, shape);
    // clang-format off
    switch (op_.instruction.opcode) {
      case kAllGather: case kAllGatherStart: return give_all(gathered(i, shape));
      case kAllReduce: case kAllReduceStart: return give_all(own(reduced(i), shape));
      case kAllToAll: return all_to_all(i, shape);
      case kCollectiveBroadcast: return broadcast(i);
      case kCollectivePermute: case kCollectivePermuteStart: return permute(i, shape);
      case kRaggedAllToAll: return ragged_all_to_all(shape);
      case kReduceScatter: return reduce_scatter(i, shape);
      default: throw Error("its meaning is not known");
    }
    // clang-format on
  }

  // Of a device that is alone in its group. Its operand may have any run-time size.
  bool passes_on(size_t i, const Shape& shape) const {
    const Opcode opcode = op_.instruction.opcode;
    return !is_permute(opcode) && opcode != Opcode::kRaggedAllToAll && i < members_[0].size() &&
           op_.declared_operand(i).dimensions() == shape.dimensions();
  }

  // Kernels trust their shapes, and a dynamic size may differ from one device to the next.
  const Literal& input(int64_t member, size_t i) const {
    if (i >= members_[member].size() || members_[member][i].is_tuple() ||
        !op_.declared_operand(i).is_array()) {
      throw Error("it runs only on arrays");
    }
    const Literal& array = members_[member][i].array();
    if (array.shape().dimensions() != op_.declared_operand(i).dimensions())
      throw Error("it does not run on a dynamic dimension below its bound");
    return array;
  }

  Value own(const Literal& array, const Shape& shape) const {
    if (array.shape().dimensions() != shape.dimensions()) fail_sizes();
    op_.budget.spend(static_cast<double>(shape.element_count()));
    return Value::own(convert_array(array, shape), op_.budget);
  }

  [[noreturn]] void fail_sizes() const {
    if (size_ == 1) fail_devices();
    throw Error("its shapes do not suit a group of " + std::to_string(size_) + " devices");
  }

  void give_all(const Value& value) {
    for (std::vector<Value>& outputs : outputs_) outputs.push_back(value);
  }

  // The sizes of one member's share of `shape`, along the instruction's dimension.
  Ints shard_sizes(const Shape& shape) const {
    Ints sizes = shape.dimensions();
    int64_t& split = sizes[op_.ints(Attr::kDimensions)[0]];
    if (split % size_ != 0) fail_sizes();
    split /= size_;
    return sizes;
  }

  View shard(const Literal& array, int64_t member) const {
    const int64_t d = op_.ints(Attr::kDimensions)[0];
    const Ints strides = strides_of(array);
    return {array.shape().dimension(d) / size_ * member * strides[d], strides};
  }

  Value gathered(int64_t i, const Shape& shape) const {
    const Ints sizes = shard_sizes(shape);
    if (sizes != input(0, i).shape().dimensions()) fail_sizes();
    Literal result(shape.with_type(input(0, i).shape().type()));
    for (int64_t member = 0; member < size_; ++member)
      copy_block(input(member, i), {0, strides_of(sizes)}, result, shard(result, member), sizes);
    return own(result, shape);
  }

  Literal reduced(int64_t i) const {
    Literal result = input(0, i);
    if (size_ == 1) return result;
    const ElementType type = result.shape().type();
    const int64_t elements = result.shape().element_count(), width = byte_width(type);
    ScalarFunction combine(op_, op_.instruction.callees[0], {type, type}, {type}, elements);
    for (int64_t k = 0; k < elements; k += kLanes) {
      const int64_t lanes = std::min(kLanes, elements - k);
      for (int64_t member = 1; member < size_; ++member) {
        combine.load(0, result.bytes().data(), k, lanes);
        combine.load(1, input(member, i).bytes().data(), k, lanes);
        combine.call(lanes);
        std::copy_n(combine.result(0), lanes * width, &result.bytes()[k * width]);
      }
    }
    return result;
  }

  void reduce_scatter(int64_t i, const Shape& shape) {
    const Literal whole = reduced(i);
    const Shape part = Shape::array(whole.shape().type(), shard_sizes(whole.shape()));
    for (int64_t member = 0; member < size_; ++member)
      outputs_[member].push_back(own(extract(whole, shard(whole, member), part), shape));
  }

  void all_to_all(int64_t i, const Shape& shape) {
    const bool has_operand_for_each = op_.ints(Attr::kDimensions).empty();
    if (has_operand_for_each && std::ssize(members_[0]) != size_) fail_sizes();
    for (int64_t to = 0; to < size_; ++to) {
      if (has_operand_for_each) {
        outputs_[to].push_back(own(input(i, to), shape));
        continue;
      }
      Literal result(input(to, i).shape());
      const Ints sizes = shard_sizes(result.shape());
      for (int64_t from = 0; from < size_; ++from)
        copy_block(input(from, i), shard(result, to), result, shard(result, from), sizes);
      outputs_[to].push_back(own(result, shape));
    }
  }

  void broadcast(int64_t i) {
    const bool has_roots = op_.attributes().flag(Attr::kHasDynamicRoot);
    for (int64_t to = 0; to < size_; ++to) {
      const int64_t root = has_roots ? input(to, members_[to].size() - 1).integer(i) : 0;
      if (root < 0 || root >= size_) throw Error("its root is outside its group");
      outputs_[to].push_back(members_[root][i]);
    }
  }

  // What nobody sends to is zero.
  void permute(int64_t i, const Shape& shape) {
    if (op_.attributes().has(Attr::kSliceSizes)) throw Error("its in-place form is not supported");
    give_all(zeros(op_, shape));
    for (const Ints& pair : written_groups(op_.instruction)) {
      if (std::max(pair[0], pair[1]) < size_)
        outputs_[pair[1]].back() = own(input(pair[0], i), shape);
    }
  }

  // Each member copies runs of rows from its operand 0 over operand 1 of the others. Its offsets
  // and sizes list equally many runs for each of them.
  void ragged_all_to_all(const Shape& shape) {
    check_ragged_shapes(shape);
    const int64_t runs = input(0, 2).shape().element_count();
    if (runs % size_ != 0) fail_sizes();
    std::vector<Literal> results;
    for (int64_t to = 0; to < size_; ++to) {
      claim(op_.budget, shape);
      results.push_back(convert_array(input(to, 1), shape));
    }
    const Ints strides = strides_of(results[0]);
    Ints sizes = shape.dimensions();
    for (int64_t from = 0; from < size_; ++from) {
      const Literal rows =
          convert_array(input(from, 0), input(from, 0).shape().with_type(shape.type()));
      for (int64_t run = 0; run < runs; ++run) {
        const int64_t read = index_at(input(from, 2), run), write = index_at(input(from, 4), run);
        sizes[0] = index_at(input(from, 3), run);
        if (std::min({read, write, sizes[0]}) < 0 ||
            sizes[0] > std::min(rows.shape().dimension(0) - read, shape.dimension(0) - write)) {
          throw Error("an offset or a size is out of range");
        }
        op_.budget.spend(static_cast<double>(product(sizes)));
        copy_block(rows, {read * strides[0], strides}, results[run / (runs / size_)],
                   {write * strides[0], strides}, sizes);
      }
    }
    for (int64_t to = 0; to < size_; ++to)
      outputs_[to].push_back(Value::own(std::move(results[to]), op_.budget));
  }

  void check_ragged_shapes(const Shape& shape) const {
    const auto sizes = [&](size_t i) -> const Ints& { return input(0, i).shape().dimensions(); };
    if (sizes(0).empty() || shape.rank() == 0 || sizes(1) != shape.dimensions() ||
        !std::ranges::equal(IntSpan(sizes(0)).subspan(1), IntSpan(sizes(1)).subspan(1)) ||
        sizes(3) != sizes(2) || sizes(4) != sizes(2)) {
      throw Error("the shapes of its operands do not match");
    }
  }

  const Operation& op_;
  GroupOperands members_;
  int64_t size_;
  std::vector<std::vector<Value>> outputs_;  // By member.
};

bool involves_other_devices(const Operation& op) {
  const std::vector<Ints> lists = written_groups(op.instruction);
  if (is_permute(op.instruction.opcode))
    return std::ranges::any_of(lists, [](const Ints& pair) { return pair[0] != pair[1]; });
  if (std::ranges::any_of(lists, [](const Ints& group) { return group.size() > 1; })) return true;
  if (!lists.empty() && op.attributes().flag(Attr::kUseGlobalDeviceIds)) return false;
  const auto [replicas, partitions] = device_counts_of(op.module.header());
  return (op.attributes().has(Attr::kChannelId) && partitions > 1) ||
         (lists.empty() && replicas > 1);
}

}  // namespace

std::vector<Value> run_collective(const Operation& op, GroupOperands members) {
  return Exchange(op, members).run();
}

Value run_collective_alone(const Operation& op) {
  const Devices& devices = op.interpreter.context().devices();
  if (!devices.are_identical) {
    if (devices.count() > 1 || involves_other_devices(op)) fail_devices();
    return run_collective(op, {&op.operands, 1})[0];
  }
  for (const Ints& group : device_groups(op.instruction, devices.counts)) {
    const auto position = std::ranges::find(group, devices.current);
    if (position == group.end()) continue;
    return run_collective(op, std::vector(group.size(), op.operands))[position - group.begin()];
  }
  return zeros(op, op.shape);
}

Value run_device_id(const Operation& op) {
  const Devices& devices = op.interpreter.context().devices();
  const int64_t partitions = devices.counts.partitions;
  Literal id(op.shape);
  id.set_integer(0, op.instruction.opcode == Opcode::kReplicaId ? devices.current / partitions
                                                                : devices.current % partitions);
  return Value::own(std::move(id), op.budget);
}

}  // namespace hlod::eval
