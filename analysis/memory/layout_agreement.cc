#include "analysis/memory/layout_agreement.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "analysis/flow/forwarding.h"
#include "analysis/flow/in_place.h"
#include "analysis/flow/reached_computations.h"
#include "ir/syntax/shape_parser.h"
#include "support/id.h"

namespace hlod {
namespace {

// Dimensions of size one may stand anywhere, and shapes that differ otherwise are the verifier's.
bool lie_alike(const Shape& a, const Shape& b) {
  if (!a.is_array() || !b.is_array() || a.layout().minor_to_major == b.layout().minor_to_major ||
      a.dimensions() != b.dimensions() || a.element_count() == 0) {
    return true;
  }
  const auto order = [](const Shape& shape) {
    Ints dimensions = shape.layout().minor_to_major;
    std::erase_if(dimensions, [&](int64_t d) { return shape.dimension(d) == 1; });
    return dimensions;
  };
  return order(a) == order(b);
}

// Keeps the first array that does not lie as expected.
class LayoutCheck {
 public:
  explicit LayoutCheck(const Analyses& analyses)
      : module_(analyses.module()), analyses_(analyses) {}

  std::optional<Position> of(InstructionId id) {
    mismatch_.reset();
    const Instruction& instruction = module_[id];
    const bool is_step = analyses_.call_graph().is_sequential(module_.parent(id));
    if (instruction.opcode == Opcode::kBitcast) {
      // Within a fusion only the elements count, since nothing there has a buffer.
      const Shape& from = module_.operand(id, 0).shape;
      if (is_step && from.byte_size() != instruction.shape.byte_size()) {
        mismatch_ = {instruction.operands[0]};
      }
    } else if (instruction.opcode == Opcode::kFusion) {
      check_fusion(id);
    } else if (is_step) {
      check_forwarding(id);
      check_operands(id);
    }
    return mismatch_;
  }

  std::optional<Position> of_entry() {
    mismatch_.reset();
    const std::optional<Signature>& declared = module_.header().entry_layout;
    if (!declared) return mismatch_;
    for (size_t i = 0; i < declared->parameters.size(); ++i) {
      expect({module_, module_.parameter(module_.entry(), static_cast<int64_t>(i))},
             declared->parameters[i]);
    }
    expect({module_, module_[module_.entry()].root}, declared->result);
    return mismatch_;
  }

 private:
  void expect(Part found, const Shape& expected) {
    if (mismatch_ || !found || found.node_count() != expected.node_count() ||
        found.shape() == expected) {
      return;
    }
    for (uint32_t node = 0; node < expected.node_count() && !mismatch_; ++node) {
      const Part part = found.at_node(node);
      if (!lie_alike(part.shape(), expected.subshape(node))) mismatch_ = part.position();
    }
  }

  void check_fusion(InstructionId id) {
    const ComputationId body = module_[id].callees[0];
    for (const InstructionId parameter : module_.parameters(body)) {
      expect(Part::operand(module_, id, module_[parameter].parameter_number),
             module_[parameter].shape);
    }
    expect({module_, module_[body].root}, module_[id].shape);
  }

  void check_forwarding(InstructionId id) {
    flows_.clear();
    append_flows(module_, analyses_.call_graph(), id, flows_);
    for (const Flow& flow : flows_) {
      if (!flow.from.instruction) continue;
      for (uint32_t i = 0; i < flow.count;) {
        const Part to = Part::at(module_, {flow.to.instruction, flow.to.node + i});
        expect(Part::at(module_, {flow.from.instruction, flow.from.node + i}), to.shape());
        i += to.node_count();
      }
    }
  }

  void check_operands(InstructionId id) {
    const Instruction& instruction = module_[id];
    const Part result(module_, id);
    const auto operand = [&](int64_t number) { return Part::operand(module_, id, number); };
    for (const InPlacePair& pair : analyses_.in_place().pairs(id)) {
      expect(operand(pair.operand).at_node(pair.operand_node), result.at_node(pair.output).shape());
    }
    if (instruction.attributes.has(Attr::kOperandLayoutConstraints)) {
      const std::vector<Shape> wanted =
          shapes_of(instruction.attributes, Attr::kOperandLayoutConstraints);
      for (int64_t i = 0; i < std::ssize(wanted); ++i) expect(operand(i), wanted[i]);
    }
    // These walk operands and results in step.
    const Opcode opcode = instruction.opcode;
    if ((info(opcode).is(OpcodeInfo::kElementwise) && opcode != Opcode::kCopy) ||
        opcode == Opcode::kSort || opcode == Opcode::kAllReduce) {
      for (int64_t i = 0; i < std::ssize(instruction.operands); ++i) {
        if (const Part output = result.is_tuple() ? result[i] : result) {
          expect(operand(i), output.shape());
        }
      }
    }
  }

  const Module& module_;
  const Analyses& analyses_;
  std::vector<Flow> flows_;
  std::optional<Position> mismatch_;
};

}  // namespace

std::vector<Hazard> LayoutAgreement::hazards(const Analyses& analyses) {
  LayoutCheck check(analyses);
  const auto recheck = [&](InstructionId id) {
    const std::optional<Position> mismatch = module_.contains(id) ? check.of(id) : std::nullopt;
    mismatch ? void(mismatches_[id] = *mismatch) : void(mismatches_.erase(id));
  };
  const ChangeSet changes = feed_.take();
  IdSet<InstructionId> affected;
  IdSet<ComputationId> interfaces;
  for (const InstructionId id : changes.instructions) {
    recheck(id);
    if (changes.everything || !module_.contains(id)) continue;
    for (const Use use : module_.uses(id)) affected.insert(use.user);
    if (module_.is_root(id) || module_[id].opcode == Opcode::kParameter) {
      interfaces.insert(module_.parent(id));
    }
  }
  for (const ComputationId id : changes.computations) interfaces.insert(id);
  for (const ComputationId id : interfaces.take()) {
    if (changes.everything || !module_.contains(id)) continue;
    for (const Use caller : module_.callers(id)) affected.insert(caller.user);
  }
  // What is checked in a computation depends on how it is called.
  for (const ComputationId id : module_.computations()) {
    const uint8_t role = analyses.call_graph().is_sequential(id) ? 1 : 0;
    if (std::exchange(was_sequential_[id], role) == role || changes.everything) continue;
    for (const InstructionId each : module_.instructions(id)) affected.insert(each);
  }
  for (const InstructionId id : affected.take()) recheck(id);

  std::vector<Hazard> hazards;
  const ReachedComputations reached(module_);
  for (const auto& [user, value] : mismatches_) {
    if (reached.contains(module_.parent(user))) hazards.push_back({Hazard::kLayout, value, user});
  }
  if (const auto value = check.of_entry()) hazards.push_back({Hazard::kLayout, *value});
  return hazards;
}

}  // namespace hlod
