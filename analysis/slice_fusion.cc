#include "analysis/slice_fusion.h"

#include <algorithm>

#include "analysis/reach.h"
#include "ir/attribute_views.h"

namespace hlod {
namespace {

std::optional<SliceDimension> flat_slice(const Instruction& instruction) {
  if (instruction.opcode != Opcode::kSlice) return std::nullopt;
  const std::vector<SliceDimension> slice = slice_of(instruction.attributes);
  return slice.size() == 1 && slice[0].stride == 1 ? std::optional(slice[0]) : std::nullopt;
}

// The size and stride of each run of dimensions that lie in memory in their logical order.
std::vector<std::pair<uint64_t, uint64_t>> memory_runs(const Shape& shape) {
  std::vector<uint64_t> strides(shape.rank());
  uint64_t stride = 1;
  for (int64_t d : shape.layout().minor_to_major) {
    strides[d] = std::exchange(stride, stride * static_cast<uint64_t>(shape.dimension(d)));
  }
  std::vector<std::pair<uint64_t, uint64_t>> runs;
  for (int64_t d = 0; d < shape.rank(); ++d) {
    const auto size = static_cast<uint64_t>(shape.dimension(d));
    if (size == 1) continue;
    if (runs.empty() || runs.back().second != size * strides[d]) runs.emplace_back(1, 0);
    runs.back() = {runs.back().first * size, strides[d]};
  }
  return runs;
}

// The slice that gives an operand of a concatenation back, if its users give back each in turn.
InstructionId undoing_slice(const Module& module, Use concatenation) {
  const auto& operands = module[concatenation.user].operands;
  const std::span<const Use> users = module.uses(concatenation.user);
  const absl::flat_hash_set<InstructionId> distinct(operands.begin(), operands.end());
  if (users.size() != operands.size() || distinct.size() != operands.size()) return {};

  std::vector<std::tuple<int64_t, int64_t, uint64_t, InstructionId>> slices;
  for (const Use& use : users) {
    const std::optional<SliceDimension> slice = flat_slice(module[use.user]);
    if (!slice) return {};
    slices.emplace_back(slice->start, slice->limit, module.order(use.user), use.user);
  }
  std::ranges::sort(slices);
  int64_t end = 0;
  for (size_t i = 0; i < slices.size(); ++i) {
    const auto [start, limit, order, slice] = slices[i];
    if (start != end || limit < start) return {};
    if (limit - start != module[operands[i]].shape.element_count()) return {};
    end = limit;
  }
  return std::get<InstructionId>(slices[concatenation.index]);
}

bool keeps_order(const Module& module, Elementwise& elementwise, Use use) {
  const Shape& from = module.operand(use.user, use.index).shape;
  const Instruction& user = module[use.user];
  if (user.opcode == Opcode::kReshape) return memory_runs(from) == memory_runs(user.shape);
  return elementwise.on_operand(use) && from.layout() == user.shape.layout();
}

// Two concatenations must put the parameter's elements in the same place.
bool are_alike(const Module& module, Use a, Use b) {
  return a.index == b.index && module[a.user].shape == module[b.user].shape &&
         module[a.user].operands.size() == module[b.user].operands.size();
}

}  // namespace

bool returns_slices(const Module& module, ComputationId body) {
  const InstructionId root = module[body].root;
  return root && module[root].opcode == Opcode::kTuple &&
         std::ranges::all_of(module[root].operands,
                             [&](InstructionId id) { return flat_slice(module[id]).has_value(); });
}

std::vector<int64_t> slices_fed_in_order(const Module& module, Elementwise& elementwise,
                                         InstructionId parameter) {
  std::vector<int64_t> outputs;
  bool is_in_order = true;
  Use concatenation;
  reach(parameter, [&](InstructionId id, auto add) {
    for (const Use& use : module.uses(id)) {
      InstructionId next = use.user;
      if (module[use.user].opcode == Opcode::kTuple) {
        if (module.is_root(use.user)) outputs.push_back(use.index);
      } else if (module[use.user].opcode == Opcode::kConcatenate) {
        next = undoing_slice(module, use);
        is_in_order &= next && (!concatenation.user || are_alike(module, concatenation, use));
        concatenation = use;
      } else {
        is_in_order &= keeps_order(module, elementwise, use);
      }
      if (is_in_order) add(next);
    }
  });
  if (!is_in_order) return {};
  std::ranges::sort(outputs);
  return outputs;
}

}  // namespace hlod
