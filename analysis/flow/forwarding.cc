#include "analysis/flow/forwarding.h"

#include <absl/container/flat_hash_set.h>

#include "ir/core/attribute_views.h"

namespace hlod {
namespace {

constexpr uint8_t kValue = Flow::kValue;
constexpr uint8_t kPointer = Flow::kPointer;
constexpr uint8_t kBoth = kValue | kPointer;
constexpr uint8_t kUnion = kValue | Flow::kMerge;
constexpr uint8_t kPhi = kUnion | Flow::kPhi;

class Rules {
 public:
  Rules(const Module& module, const CallGraph& calls, InstructionId id, std::vector<Flow>& flows)
      : module_(module),
        calls_(calls),
        instruction_(module[id]),
        self_(module, id),
        flows_(flows) {}

  void apply() {
    switch (instruction_.opcode) {
      case Opcode::kAddDependency:
      case Opcode::kBitcast:
      case Opcode::kDomain:
      case Opcode::kOptBarrier:
        return whole(operand(0), self_, kBoth);
      case Opcode::kSlice:
        if (is_marked_in_place(instruction_.attributes)) whole(operand(0), self_, kBoth);
        return;
      case Opcode::kTuple:
        for (int64_t i = 0; i < operand_count(); ++i) whole(operand(i), self_[i], kBoth);
        return;
      case Opcode::kGetTupleElement:
        return whole(operand(0)[instruction_.attributes.integer(Attr::kIndex)], self_, kBoth);
      case Opcode::kCopy:
        return elements(operand(0), self_, kBoth);
      case Opcode::kTupleSelect:
        elements(operand(1), self_, kBoth | Flow::kMerge);
        return elements(operand(2), self_, kBoth | Flow::kMerge);
      case Opcode::kFusion:
        return declared_aliases();

      case Opcode::kCall:
        bind_operands();
        return whole(root(0), self_, kValue);
      case Opcode::kWhile:
        return loop();
      case Opcode::kConditional:
        return conditional();

      case Opcode::kSend:
        return whole(operand(0), self_[0], kBoth);
      case Opcode::kRecvDone:
        // Before tokens, recv gave a pair and recv-done the bare data.
        return whole(operand(0)[0], operand(0).tuple_size() == 2 ? self_ : self_[0], kBoth);
      case Opcode::kCopyStart:
        return whole(operand(0), self_[1], kBoth);
      case Opcode::kCopyDone:
        return whole(operand(0)[0], self_, kBoth);
      case Opcode::kAllReduceDone:
        return whole(operand(0), self_, kValue);
      case Opcode::kAllGatherStart:
        return all_gather_start();
      case Opcode::kCollectivePermuteStart:
        return collective_permute_start();
      case Opcode::kAllGatherDone:
      case Opcode::kCollectivePermuteDone:
        return leaves(operand(0)[1], self_, /*with_tokens=*/false);
      case Opcode::kAsyncStart:
        return async_start();
      case Opcode::kAsyncUpdate:
        return async_update();
      case Opcode::kAsyncDone:
        return async_step(operand(0)[1], self_);
      default:
        return;
    }
  }

 private:
  InstructionId id() const { return self_.position().instruction; }
  int64_t operand_count() const { return std::ssize(instruction_.operands); }
  Part operand(int64_t number) const { return Part::operand(module_, id(), number); }
  Part root(size_t callee) const {
    if (callee >= instruction_.callees.size()) return {};
    return {module_, module_[instruction_.callees[callee]].root};
  }
  Part parameter(size_t callee, int64_t number) const {
    if (callee >= instruction_.callees.size()) return {};
    return {module_, module_.parameter(instruction_.callees[callee], number)};
  }
  // Under a reducer or a fusion, every parameter is a value of its own.
  bool binds_parameters() const { return calls_.is_sequential(module_.parent(id())); }

  static bool is_data(const Shape& leaf) {
    return leaf.is_array() || leaf.is_buffer() || leaf.is_unrecognized();
  }
  static bool fit(Part from, Part to) { return from && from.node_count() == to.node_count(); }

  void whole(Part from, Part to, uint8_t kinds) {
    if (fit(from, to)) flows_.push_back({from.position(), to.position(), to.node_count(), kinds});
  }

  // All but the outermost node.
  void elements(Part from, Part to, uint8_t kinds) {
    if (!fit(from, to) || to.node_count() == 1) return;
    flows_.push_back({from[0].position(), to[0].position(), to.node_count() - 1, kinds});
  }

  // In dataflow, asynchronous operations make their own tuples. Those of collectives also make
  // their own tokens.
  void leaves(Part from, Part to, bool with_tokens) {
    if (!fit(from, to)) return;
    for (const Part& leaf : to.leaves()) {
      Position source = from.position();
      source.node += leaf.position().node - to.position().node;
      const bool is_passed_on = leaf.shape().is_token() ? with_tokens : is_data(leaf.shape());
      flows_.push_back({is_passed_on ? source : Position{}, leaf.position(), 1, kValue});
    }
  }

  void bind_operands() {
    if (!binds_parameters()) return;
    for (int64_t i = 0; i < operand_count(); ++i) whole(operand(i), parameter(0, i), kUnion);
  }

  void loop() {
    whole(operand(0), self_, kPhi | Flow::kMustAlias);
    whole(root(0), self_, kPhi | Flow::kMustAlias);
    const bool binds = binds_parameters();
    for (size_t callee : {0, 1}) {
      whole(operand(0), parameter(callee, 0), binds ? kPhi | Flow::kMustAlias : Flow::kMustAlias);
      if (binds) whole(root(0), parameter(callee, 0), kPhi);
    }
  }

  void conditional() {
    absl::flat_hash_set<ComputationId> seen;
    for (size_t branch = 0; branch < instruction_.callees.size(); ++branch) {
      // As in XLA, a computation that serves several branches sees the first one's operand.
      if (!seen.insert(instruction_.callees[branch]).second) continue;
      whole(root(branch), self_, kPhi | Flow::kMustAlias);
      const Part argument = operand(static_cast<int64_t>(branch) + 1);
      if (binds_parameters()) whole(argument, parameter(branch, 0), kPhi);
    }
  }

  void declared_aliases() {
    absl::flat_hash_set<Position> aliased;
    for (const OutputAlias& alias : output_aliases_of(instruction_.attributes)) {
      const bool is_in_operands = !alias.output_index.empty() && alias.output_index[0] == 0;
      if (instruction_.opcode == Opcode::kAsyncStart && is_in_operands) continue;
      const Part from = operand(alias.operand).at_index(alias.operand_index);
      const Part to = self_.at_index(alias.output_index);
      if (from && to && aliased.insert(to.position()).second) {
        flows_.push_back({from.position(), to.position(), 1, kPointer});
      }
    }
  }

  void all_gather_start() {
    if (operand_count() == 1) return whole(operand(0), self_[0], kValue);
    for (int64_t i = 0; i < operand_count(); ++i) whole(operand(i), self_[0][i], kValue);
  }

  void collective_permute_start() {
    const Part inputs = self_[0];
    if (!inputs.is_tuple()) return whole(operand(0), inputs, kValue);
    flows_.push_back({{}, inputs.position(), 1, kValue});
    if (operand(0).is_tuple()) return elements(operand(0), inputs, kValue);
    for (int64_t i = 0; i < operand_count(); ++i) whole(operand(i), inputs[i], kValue);
  }

  void async_start() {
    for (int64_t i = 0; i < operand_count(); ++i) async_step(operand(i), self_[0][i]);
    bind_operands();
    leaves(root(0), self_[1], /*with_tokens=*/true);
    declared_aliases();
  }

  // It may bind further operands and more of the result, and change the context.
  void async_update() {
    const Part before = operand(0);
    if (before && before.shape() == instruction_.shape) return async_step(before, self_);
    const int64_t bound = before[0].tuple_size();
    for (int64_t i = 0; i < bound; ++i) async_step(before[0][i], self_[0][i]);
    for (int64_t i = 1; i < operand_count(); ++i) async_step(operand(i), self_[0][bound + i - 1]);
    for (int64_t i = 1; i < self_.tuple_size(); ++i) {
      if (before[i] && equal_ignoring_layout(before[i].shape(), self_[i].shape())) {
        async_step(before[i], self_[i]);
      }
    }
  }

  void async_step(Part from, Part to) {
    if (from.is_tuple() != to.is_tuple()) return;  // A result that is not bound yet is `()`.
    whole(from, to, kPointer);
    leaves(from, to, /*with_tokens=*/true);
  }

  const Module& module_;
  const CallGraph& calls_;
  const Instruction& instruction_;
  const Part self_;
  std::vector<Flow>& flows_;
};

}  // namespace

void append_flows(const Module& module, const CallGraph& calls, InstructionId id,
                  std::vector<Flow>& flows) {
  Rules(module, calls, id, flows).apply();
}

void for_each_forwarded(const Module& module, const CallGraph& calls, InstructionId id,
                        absl::FunctionRef<void(Position, uint32_t)> visit) {
  std::vector<Flow> flows;
  append_flows(module, calls, id, flows);
  for (const Flow& flow : flows) {
    const InstructionId source = flow.from.instruction;
    if ((flow.kinds & kUnion) != kValue || flow.to.instruction != id || !source ||
        module.parent(source) != module.parent(id)) {
      continue;
    }
    for (uint32_t i = 0; i < flow.count; ++i) visit({source, flow.from.node + i}, flow.to.node + i);
  }
}

bool only_forwards(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kAddDependency:
    case Opcode::kBitcast:
    case Opcode::kDomain:
    case Opcode::kGetTupleElement:
    case Opcode::kOptBarrier:
    case Opcode::kTuple:
      return true;
    case Opcode::kCopy:
      return instruction.shape.is_tuple();
    case Opcode::kSlice:
      return is_marked_in_place(instruction.attributes);
    default:
      return false;
  }
}

void append_entry_flows(const Module& module, std::vector<Flow>& flows) {
  const ComputationId entry = module.entry();
  if (!module.contains(entry)) return;
  for (const OutputAlias& alias : module.header().input_output_aliases) {
    const Part input =
        Part(module, module.parameter(entry, alias.operand)).at_index(alias.operand_index);
    const Part output = Part(module, module[entry].root).at_index(alias.output_index);
    if (input && output)
      flows.push_back({input.position(), output.position(), 1, Flow::kMustAlias});
  }
}

}  // namespace hlod
