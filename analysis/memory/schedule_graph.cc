#include "analysis/memory/schedule_graph.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <span>
#include <utility>

#include "analysis/flow/alias_classes.h"
#include "analysis/flow/forwarding.h"
#include "analysis/flow/sharing.h"
#include "analysis/memory/buffer_accesses.h"
#include "analysis/memory/plan.h"
#include "ir/core/side_effects.h"
#include "support/check.h"

namespace hlod {
namespace {

// So that no sum over a computation can wrap.
constexpr int64_t kMostArrayBytes = int64_t{1} << 38;
// Of the accesses that are replayed, for each instruction. Only computations with very many callers
// come near it, and then the planner makes up for an order that needs more copies.
constexpr uint64_t kMostAccesses = 64;

// Other devices, or the host, count on their order.
bool communicates(Opcode opcode) {
  return info(opcode).is(OpcodeInfo::kCollective) || is_asynchronous(opcode);
}

class GraphBuilder {
 public:
  GraphBuilder(const Analyses& analyses, const Schedule& schedule)
      : module_(analyses.module()),
        analyses_(analyses),
        schedule_(schedule),
        effects_(module_),
        sharing_(analyses.dataflow()) {
    places_.reserve(module_.instruction_capacity());
    first_held_.reserve(module_.instruction_capacity());
    for (const ComputationId computation : module_.computations()) {
      uint32_t place = 0;
      for (const InstructionId id : schedule.get(computation)) places_[id] = ++place;
    }
    BufferAccesses accesses(analyses, &places_);
    const auto is_within_bounds = [&] {
      return module_.header().is_scheduled ||
             accesses.work() <= kMostAccesses * module_.instruction_count();
    };
    for (const Slot leader : analyses.alias_classes().leaders()) {
      if (is_within_bounds()) accesses.replay(leader);
    }
    // All or none, since which buffers come first depends on past edits.
    for (const Overwrite& overwrite : accesses.overwrites()) {
      if (is_within_bounds())
        overwritten_[overwrite.order.later].push_back(overwrite.order.earlier);
    }
    for (const Part& output : Part(module_, module_[module_.entry()].root).leaves()) {
      for (const Position value : analyses.ssa_values(output.position())) {
        output_buffers_.insert(analyses.buffer_id(value));
      }
    }
  }

  ScheduleGraph build(ComputationId computation) {
    graph_ = {};
    graph_.nodes.reserve(schedule_.get(computation).size());
    graph_.arrays.reserve(schedule_.get(computation).size());
    last_in_sequence_ = {};
    for (const InstructionId id : schedule_.get(computation)) {
      graph_.nodes.push_back({.instruction = id});
      add_edges(id);
      add_arrays(id);
    }
    for (const uint32_t array : arrays_of(module_[computation].root)) {
      if (array != kNoArray) graph_.arrays[array].is_result = true;
    }
    if (last_in_sequence_) has_sequence_.insert(computation);
    return std::move(graph_);
  }

 private:
  static constexpr uint32_t kNoArray = UINT32_MAX;

  uint32_t current() const { return graph_.nodes.size() - 1; }
  Slot value_at(Position at) const {
    return analyses_.dataflow().set_at(analyses_.dataflow().graph().slots().at(at));
  }
  std::span<uint32_t> arrays_of(InstructionId id) {
    return std::span(held_).subspan(first_held_.get(id), module_[id].shape.node_count());
  }

  void add_edges(InstructionId id) {
    const Instruction& instruction = module_[id];
    absl::InlinedVector<InstructionId, 8> earlier(instruction.operands.begin(),
                                                  instruction.operands.end());
    for (const InstructionId other : module_.control_predecessors(id)) earlier.push_back(other);
    if (const auto found = overwritten_.find(id); found != overwritten_.end()) {
      earlier.insert(earlier.end(), found->second.begin(), found->second.end());
    }
    if (communicates(instruction.opcode) || effects_.of(instruction) ||
        std::ranges::any_of(instruction.callees,
                            [&](ComputationId callee) { return has_sequence_.contains(callee); })) {
      if (last_in_sequence_) earlier.push_back(last_in_sequence_);
      last_in_sequence_ = id;
    }
    ScheduleGraph::Numbers& predecessors = graph_.nodes.back().predecessors;
    for (const InstructionId other : earlier) predecessors.push_back(places_.get(other) - 1);
    // Sorted, since the order of overwrites depends on past edits.
    std::ranges::sort(predecessors);
    predecessors.erase(std::unique(predecessors.begin(), predecessors.end()), predecessors.end());
    for (const uint32_t other : predecessors) {
      HLOD_DCHECK(other < current());
      graph_.nodes[other].successors.push_back(current());
    }
  }

  void add_arrays(InstructionId id) {
    const Instruction& instruction = module_[id];
    first_held_[id] = held_.size();
    held_.resize(held_.size() + instruction.shape.node_count(), kNoArray);
    absl::InlinedVector<bool, 16> is_forwarded(instruction.shape.node_count());
    const auto forward = [&](Position from, uint32_t node) {
      arrays_of(id)[node] = arrays_of(from.instruction)[from.node];
      is_forwarded[node] = true;
    };
    if (is_control_flow(instruction.opcode) && instruction.opcode != Opcode::kAsyncStart) {
      forward_unchanged(id, forward);
    } else {
      for_each_forwarded(module_, analyses_.call_graph(), id, forward);
    }
    if (only_forwards(instruction)) return;
    for (uint32_t node = 0; node < is_forwarded.size(); ++node) {
      if (!is_forwarded[node]) define({id, node});
    }
    add_reads(id);
  }

  void forward_unchanged(InstructionId id, auto forward) {
    absl::flat_hash_map<Slot, Position> given;
    for (const InstructionId operand : module_[id].operands) {
      for (const Part& leaf : Part(module_, operand).leaves()) {
        given.try_emplace(value_at(leaf.position()), leaf.position());
      }
    }
    for (const Part& leaf : Part(module_, id).leaves()) {
      const auto found = given.find(value_at(leaf.position()));
      if (found != given.end()) forward(found->second, leaf.position().node);
    }
  }

  void define(Position at) {
    const Shape& shape = Part::at(module_, at).shape();
    const Slot value = value_at(at);
    if (!shape.is_array() || is_host_memory(shape.layout().memory_space) || value == kNothing) {
      return;
    }
    // Constants, arguments and outputs have allocations of their own.
    const InstructionId origin = analyses_.dataflow().graph().slots().position(value).instruction;
    const Opcode opcode = module_[origin].opcode;
    if (opcode == Opcode::kConstant ||
        (opcode == Opcode::kParameter && module_.parent(origin) == module_.entry()) ||
        output_buffers_.contains(analyses_.alias_classes().leader(value).index)) {
      return;
    }
    const int64_t bytes = std::min(shape.byte_size(), kMostArrayBytes);
    arrays_of(at.instruction)[at.node] = graph_.arrays.size();
    graph_.nodes.back().defines.push_back(graph_.arrays.size());
    graph_.nodes.back().defined_bytes += bytes;
    graph_.arrays.push_back({.bytes = bytes, .definer = current()});
  }

  void add_reads(InstructionId id) {
    const Instruction& instruction = module_[id];
    ScheduleGraph::Node& node = graph_.nodes.back();
    const std::vector<InPlacePair> pairs = analyses_.in_place().pairs(id);
    absl::flat_hash_set<Position> updated;
    for (const InPlacePair& pair : pairs) {
      updated.insert({instruction.operands[pair.operand], pair.operand_node});
    }
    const auto can_reuse = [&](Position operand, int64_t bytes) {
      if (!pairs.empty()) return updated.contains(operand);
      return is_control_flow(instruction.opcode) ||
             (bytes == node.defined_bytes && instruction.opcode != Opcode::kCopy &&
              !sharing_.reusing_outputs(operand, id).empty());
    };
    for (const InstructionId operand : instruction.operands) {
      for (uint32_t part = 0; part < arrays_of(operand).size(); ++part) {
        const uint32_t number = arrays_of(operand)[part];
        if (number == kNoArray) continue;
        ScheduleGraph::Array& array = graph_.arrays[number];
        if (!array.readers.empty() && array.readers.back() == current()) continue;
        array.readers.push_back(current());
        node.reads.push_back(number);
        if (can_reuse({operand, part}, array.bytes)) node.reusable.push_back(number);
      }
    }
  }

  const Module& module_;
  const Analyses& analyses_;
  const Schedule& schedule_;
  SideEffects effects_;
  Sharing sharing_;
  SideTable<InstructionId, uint32_t> places_, first_held_;
  std::vector<uint32_t> held_;  // The array at each node of each instruction.
  absl::flat_hash_map<InstructionId, std::vector<InstructionId>> overwritten_;  // By writer.
  absl::flat_hash_set<uint32_t> output_buffers_;
  absl::flat_hash_set<ComputationId> has_sequence_;

  // Of the computation in progress.
  ScheduleGraph graph_;
  InstructionId last_in_sequence_;
};

}  // namespace

std::vector<int64_t> ScheduleGraph::live_bytes(const NodeOrder& order) const {
  std::vector<uint32_t> readers_left;
  readers_left.reserve(arrays.size());
  for (const Array& array : arrays) {
    readers_left.push_back(array.readers.size() + (array.is_result ? 1 : 0));
  }
  std::vector<int64_t> steps;
  steps.reserve(order.size());
  int64_t live = 0;
  for (const uint32_t number : order) {
    const Node& node = nodes[number];
    int64_t reused = 0;
    for (const uint32_t array : node.reusable) {
      if (readers_left[array] == 1) reused += arrays[array].bytes;
    }
    steps.push_back(live + std::max(node.defined_bytes - reused, node.callee_bytes));
    for (const uint32_t array : node.reads) {
      if (--readers_left[array] == 0) live -= arrays[array].bytes;
    }
    for (const uint32_t array : node.defines) {
      if (readers_left[array] > 0) live += arrays[array].bytes;
    }
  }
  return steps;
}

int64_t ScheduleGraph::peak(const NodeOrder& order) const {
  return std::ranges::max(live_bytes(order));
}

void ScheduleGraph::set_callee_peaks(const Module& module,
                                     const SideTable<ComputationId, int64_t>& peaks) {
  for (Node& node : nodes) {
    int64_t most = 0;
    for (const ComputationId callee : module[node.instruction].callees) {
      most = std::max(most, peaks.get(callee));
    }
    if (most == 0) continue;
    for (const uint32_t array : node.reads) most -= arrays[array].bytes;
    node.callee_bytes = std::clamp<int64_t>(most, 0, kMostArrayBytes);
  }
}

std::vector<ScheduleGraph> schedule_graphs(const Analyses& analyses, const Schedule& schedule) {
  GraphBuilder builder(analyses, schedule);
  std::vector<ScheduleGraph> graphs;
  for (const ComputationId id : analyses.module().computations()) {
    if (!schedule.get(id).empty()) graphs.push_back(builder.build(id));
  }
  return graphs;
}

}  // namespace hlod
