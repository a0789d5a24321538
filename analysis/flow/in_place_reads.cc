// Whether a fusion that updates an array in place can also read it.
#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "analysis/flow/in_place.h"
#include "analysis/flow/operands.h"
#include "analysis/flow/reach.h"
#include "ir/core/attribute_views.h"

namespace hlod {
namespace {

// How many pairs of instructions are compared before two indices count as different.
constexpr int kMostIndexComparisons = 256;

class FusedUpdate {
 public:
  FusedUpdate(const Module& module, InstructionId fusion) : module_(module), fusion_(fusion) {}

  // The uses of a parameter, by whatever bitcasts it is seen.
  std::vector<Use> uses_of(uint32_t number) const {
    std::vector<Use> uses;
    const InstructionId parameter = module_.parameter(module_[fusion_].callees[0], number);
    if (!parameter) return uses;
    reach(parameter, [&](InstructionId name, auto add) {
      for (const Use use : module_.uses(name)) {
        module_[use.user].opcode == Opcode::kBitcast ? add(use.user) : uses.push_back(use);
      }
    });
    return uses;
  }

  // A single element is written after everything has been read. Otherwise it has to be
  // `x[i] = f(x[i])`, where each element is read just before it is written.
  bool can_read(InstructionId reader, InstructionId update) const {
    if (module_[update].opcode != Opcode::kDynamicUpdateSlice) return false;
    const bool writes_one_element =
        module_.operand(update, 1).shape.element_count() == 1 && module_[fusion_].shape.is_array();
    return writes_one_element || (has_same_window(reader, update) && only_feeds(reader, update));
  }

 private:
  bool has_same_window(InstructionId reader, InstructionId update) const {
    const Instruction& slice = module_[reader];
    const Instruction& writer = module_[update];
    const bool is_static = slice.opcode == Opcode::kSlice;
    if ((!is_static && slice.opcode != Opcode::kDynamicSlice) ||
        module_.operand(reader, 0).shape != module_.operand(update, 0).shape ||
        slice.shape.dimensions() != module_.operand(update, 1).shape.dimensions()) {
      return false;
    }
    const std::span<const InstructionId> starts = std::span(writer.operands).subspan(2);
    if (is_static) {
      return std::ranges::equal(slice_of(slice.attributes), starts,
                                [&](const SliceDimension& range, InstructionId start) {
                                  return range.stride == 1 && constant_index(start) == range.start;
                                });
    }
    return std::ranges::equal(std::span(slice.operands).subspan(1), starts,
                              [&](InstructionId a, InstructionId b) {
                                int budget = kMostIndexComparisons;
                                return is_same_index(a, b, budget);
                              });
  }

  bool only_feeds(InstructionId reader, InstructionId update) const {
    bool keeps_order = true;
    reach(reader, [&](InstructionId id, auto add) {
      for (const Use use : module_.uses(id)) {
        if (use == Use{update, 1}) continue;
        const Opcode opcode = module_[use.user].opcode;
        keeps_order = keeps_order &&
                      (info(opcode).is(OpcodeInfo::kElementwise) || opcode == Opcode::kBitcast ||
                       opcode == Opcode::kReshape || opcode == Opcode::kCopy);
        if (keeps_order) add(use.user);
      }
    });
    return keeps_order;
  }

  // For a parameter of the fusion, its operand.
  InstructionId outside(InstructionId id) const {
    const Instruction& fusion = module_[fusion_];
    const bool is_bound = module_[id].opcode == Opcode::kParameter &&
                          module_.parent(id) == fusion.callees[0] &&
                          module_[id].parameter_number < std::ssize(fusion.operands);
    return is_bound ? fusion.operands[module_[id].parameter_number] : id;
  }

  std::optional<int64_t> constant_index(InstructionId id) const {
    return integer_constant(module_[outside(id)]);
  }

  // Fusion duplicates the arithmetic of indices, so this compares expressions.
  bool is_same_index(InstructionId a, InstructionId b, int& budget) const {
    a = outside(a);
    b = outside(b);
    if (a == b) return true;
    if (const std::optional<int64_t> value = constant_index(a)) return value == constant_index(b);
    const Instruction& one = module_[a];
    const Instruction& other = module_[b];
    const auto computes = [](Attributes attributes) {
      attributes.erase(Attr::kMetadata);
      return attributes;
    };
    return --budget > 0 && may_be_index(one.shape) &&
           info(one.opcode).is(OpcodeInfo::kElementwise) && one.opcode == other.opcode &&
           one.shape == other.shape && computes(one.attributes) == computes(other.attributes) &&
           std::ranges::equal(one.operands, other.operands, [&](InstructionId x, InstructionId y) {
             return is_same_index(x, y, budget);
           });
  }

  const Module& module_;
  InstructionId fusion_;
};

}  // namespace

bool reads_what_it_overwrites(const Module& module, InstructionId id, const InPlacePair& pair,
                              std::optional<uint32_t> reading) {
  const bool is_other_operand = reading.value_or(pair.operand) != pair.operand;
  if (module[id].opcode != Opcode::kFusion || pair.operand_node != 0) return is_other_operand;
  // The author's word, on which XLA leaves out the copy too.
  if (field_of(module[id].attributes, Attr::kFrontendAttributes,
               "_xla_disjoint_read_write_regions")) {
    return false;
  }
  const FusedUpdate fusion(module, id);
  const std::vector<Use> uses = fusion.uses_of(pair.operand);
  const auto update = std::ranges::find_if(
      uses, [&](Use use) { return use.index < updated_operand_count(module[use.user]); });
  // Without an update, the alias was declared by a backend, which answers for it.
  if (update == uses.end()) return is_other_operand;
  return !std::ranges::all_of(is_other_operand ? fusion.uses_of(*reading) : uses, [&](Use use) {
    return use == *update || fusion.can_read(use.user, update->user);
  });
}

}  // namespace hlod
