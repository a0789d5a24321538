// Builds a Trace. trace.cc has the operations, and trace_control_flow.cc the rest.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "analysis/flow/forwarding.h"
#include "analysis/flow/in_place.h"
#include "analysis/flow/sharing.h"
#include "analysis/memory/order.h"
#include "analysis/memory/trace.h"

namespace hlod {

class Tracer {
 public:
  Tracer(const Analyses& analyses, const Schedule& schedule, TraceOptions options)
      : module_(analyses.module()),
        analyses_(analyses),
        schedule_(schedule),
        options_(options),
        sharing_(analyses.dataflow()) {}

  Trace run();

 private:
  using Range = TraceStep::Range;

  // trace_control_flow.cc
  Range trace_body(ComputationId computation, std::span<const Range> arguments);
  void trace_call(InstructionId id);
  void trace_loop(InstructionId id);
  void trace_conditional(InstructionId id);
  std::vector<Range> receive_arguments();
  void return_results(Range root);
  std::vector<OutputAlias> output_aliases();

  // trace.cc
  void trace(InstructionId id);
  bool pass_on(InstructionId id);
  bool pass_on_view(InstructionId id);
  void trace_constant(InstructionId id);
  void trace_operation(InstructionId id);
  void forward(InstructionId id, Range result);
  void update_in_place(InstructionId id, std::span<const InPlacePair> pairs,
                       std::span<const Range> inputs, Range result);
  bool offer_buffer(InstructionId id, uint32_t operand, Reference& input,
                    std::span<const uint32_t> fresh_nodes, Range result);

  TraceStep& add_step(TraceStep::Kind kind, InstructionId id);
  uint32_t step() const { return trace_.steps.size() - 1; }
  Time now(Phase phase) const { return time_of(step(), phase); }
  Reference& reference(Range range, uint32_t node) { return trace_.references[range.begin + node]; }
  TracedValue& value(ValueId id) { return trace_.values[id.index]; }
  Range operand(InstructionId id, size_t i) const { return held_.get(module_[id].operands[i]); }
  Range new_references(const Shape& shape);
  Range duplicate(Range range);
  Reference define(Position position, const Shape& shape, TracedValue::Kind kind, Phase phase);
  Range define_all(InstructionId id, TracedValue::Kind kind, Phase phase);
  void read(const Reference& reference, Phase phase, InstructionId reader);
  void copy(CopySite site, Reference from, Reference to, InstructionId reader);
  void copy_all(CopySite site, Range from, Range to);
  void alias_all(Range a, Range b);
  ValueId content(ValueId id);
  void require_fit(Range a, Range b, InstructionId where) const;

  const Module& module_;
  const Analyses& analyses_;
  const Schedule& schedule_;
  const TraceOptions options_;
  Sharing sharing_;
  Trace trace_;
  SideTable<InstructionId, Range> held_;  // In the expansion that is being traced.
  absl::flat_hash_map<InstructionId, Range> constants_;
  TraceStep context_;  // Lends new steps their depth and executions.
  int call_depth_ = 0;
};

}  // namespace hlod
