// dot, ragged-dot and scaled-dot.
#include <algorithm>
#include <map>
#include <utility>

#include "ir/eval/indexing.h"
#include "ir/eval/kernels/matrix_product.h"
#include "ir/eval/operation.h"

namespace hlod::eval {
namespace {

// The dimensions of a dot's operand, by role.
struct DotSide {
  DotSide(const Shape& shape, const Ints& batch, const Ints& contracting, const Ints& group)
      : shape(shape),
        batch(batch),
        contracting(contracting),
        free(other_dimensions(shape.rank(), joined({batch, contracting, group}))) {}
  int64_t size(IntSpan dimensions) const { return product(pick(shape.dimensions(), dimensions)); }

  Shape shape;
  Ints batch, contracting, free;
};

// Which group of a ragged dot each element of the left operand is in.
class RaggedGroups {
 public:
  static constexpr int64_t kNone = -1;

  RaggedGroups(const Operation& op, const DotSide& left) {
    const int64_t ragged = op.ints(Attr::kLhsRaggedDims)[0];
    splits_batch_ = std::ranges::count(left.batch, ragged) > 0;
    splits_sum_ = std::ranges::count(left.contracting, ragged) > 0;
    const Ints& peers = splits_batch_ ? left.batch : splits_sum_ ? left.contracting : left.free;
    const auto position = std::ranges::find(peers, ragged);
    length_ = left.shape.dimension(ragged);
    inner_ = left.size({position + 1, peers.end()});
    outer_ = left.size({peers.begin(), position});
    read_sizes(op.operand(2), splits_batch_ ? outer_ : left.size(left.batch) * outer_);
  }

  // Whether the groups divide the contracting dimension, and so each has a result of its own.
  bool splits_sum() const { return splits_sum_; }

  int64_t of(int64_t batch, int64_t row, int64_t term) const {
    if (splits_batch_) return groups_[batch / inner_];
    return groups_[batch * outer_ * length_ + (splits_sum_ ? term : row) / inner_];
  }

 private:
  void read_sizes(const Literal& sizes, int64_t lines) {
    const int64_t count = sizes.shape().dimensions().back();
    const bool is_shared = sizes.shape().rank() == 1;
    if (!is_shared && sizes.shape().element_count() != lines * count) {
      throw Error("its group sizes do not match its left operand");
    }
    groups_.assign(lines * length_, kNone);
    for (int64_t line = 0; line < lines; ++line) {
      for (int64_t group = 0, start = 0; group < count; ++group) {
        const int64_t size = std::clamp<int64_t>(
            index_at(sizes, is_shared ? group : line * count + group), 0, length_ - start);
        std::fill_n(groups_.begin() + line * length_ + start, size, group);
        start += size;
      }
    }
  }

  bool splits_batch_ = false, splits_sum_ = false;
  int64_t outer_ = 1, length_ = 1, inner_ = 1;
  Ints groups_;
};

// Cuts each batch of `whole` into one product for each group.
void multiply_ragged(const Operation& op, const DotSide& left, const DotSide& right,
                     const MatrixProduct& whole, Multiplier& multiplier) {
  const RaggedGroups groups(op, left);
  const Ints rhs_groups = offsets_along(right.shape, op.ints(Attr::kRhsGroupDims));
  const int64_t group_size = std::ssize(whole.batches) * whole.rows.size() * whole.columns.size();
  const MatrixProduct::Axis& ragged = groups.splits_sum() ? whole.terms : whole.rows;
  for (int64_t batch = 0; batch < std::ssize(whole.batches); ++batch) {
    std::map<int64_t, Ints> members;
    for (int64_t i = 0; i < ragged.size(); ++i) members[groups.of(batch, i, i)].push_back(i);
    members.erase(RaggedGroups::kNone);
    for (const auto& [group, positions] : members) {
      MatrixProduct part{{whole.batches[batch]}, {}, whole.columns, {}};
      const MatrixProduct::Axis chosen{pick(ragged.first, positions),
                                       pick(ragged.second, positions)};
      part.rows = groups.splits_sum() ? whole.rows : chosen;
      part.terms = groups.splits_sum() ? chosen : whole.terms;
      if (groups.splits_sum()) part.batches[0].result += group * group_size;
      if (!op.ints(Attr::kRhsGroupDims).empty()) part.batches[0].rhs += rhs_groups[group];
      multiplier.compute(std::move(part));
    }
  }
}

Literal contract(const Operation& op, const Literal& lhs, const Literal& rhs) {
  if (lhs.shape().element_count() == 0 || rhs.shape().element_count() == 0)
    return Literal(op.shape);
  const DotSide left(lhs.shape(), op.ints(Attr::kLhsBatchDims), op.ints(Attr::kLhsContractingDims),
                     {});
  const DotSide right(rhs.shape(), op.ints(Attr::kRhsBatchDims), op.ints(Attr::kRhsContractingDims),
                      op.ints(Attr::kRhsGroupDims));
  const int64_t batches = left.size(left.batch), rows = left.size(left.free);
  const int64_t terms = left.size(left.contracting), columns = right.size(right.free);
  op.budget.require(24 * static_cast<double>(batches + rows + terms + columns));
  Multiplier multiplier(lhs, rhs, op.shape, op.budget, Multiplier::kWrap);
  MatrixProduct whole{
      .rows = {offsets_along(left.shape, left.free), progression(0, columns, rows)},
      .columns = {offsets_along(right.shape, right.free), progression(0, 1, columns)},
      .terms = {offsets_along(left.shape, left.contracting),
                offsets_along(right.shape, right.contracting)}};
  const Ints lhs_batches = offsets_along(left.shape, left.batch),
             rhs_batches = offsets_along(right.shape, right.batch);
  for (int64_t i = 0; i < batches; ++i)
    whole.batches.push_back({lhs_batches[i], rhs_batches[i], i * rows * columns});
  if (op.instruction.opcode == Opcode::kRaggedDot) {
    multiply_ragged(op, left, right, whole, multiplier);
  } else {
    multiplier.compute(std::move(whole));
  }
  return std::move(multiplier).finish();
}

// Each element of `scales` covers a block of `array`.
Literal scaled(const Literal& array, const Literal& scales) {
  const Ints& sizes = array.shape().dimensions();
  const Ints& blocks = scales.shape().dimensions();
  if (scales.shape().element_count() == 0 || (!blocks.empty() && blocks.size() != sizes.size())) {
    throw Error("its scales do not match their operand");
  }
  Literal result(Shape::array(ElementType::kF64, sizes));
  int64_t i = 0;
  for_each_index(sizes, [&](IntSpan index) {
    int64_t block = 0;
    for (size_t d = 0; d < blocks.size(); ++d)
      block = block * blocks[d] + index[d] / ((sizes[d] + blocks[d] - 1) / blocks[d]);
    result.set_real(i, array.real(i) * scales.real(block));
    ++i;
  });
  return result;
}

}  // namespace

Literal run_dot(const Operation& op) { return contract(op, op.operand(0), op.operand(1)); }

Literal run_scaled_dot(const Operation& op) {
  op.require_scratch(24);
  return contract(op, scaled(op.operand(0), op.operand(2)), scaled(op.operand(1), op.operand(3)));
}

}  // namespace hlod::eval
