#pragma once

#include <map>
#include <span>
#include <vector>

#include "ir/document/binder.h"
#include "ir/document/document_state.h"

namespace hlod {

// Brings the module in line with new segments, for one edit.
//
// What the old segments defined is first retired. A new statement claims the retired instruction
// or computation of its name, which so keeps its id and its users. What nobody claims is cleared,
// and removed at the end. Segments whose names may now mean something else are read again; since
// uses follow definitions they lie further on, and one sweep in the order of the text is enough.
class Reparser {
 public:
  explicit Reparser(Document::State& state) : state_(state), module_(state.module) {}

  // Into a state that has nothing else yet.
  void read_opened_text();

  // For each old segment, while it is still in the tree.
  void retire(SegmentId id);
  // `fresh` stands between `before` and `after`, and `old_open` was open where it ends.
  void run(SegmentId before, std::span<const SegmentId> fresh, SegmentId after,
           ComputationId old_open);

 private:
  void read_run(SegmentId before, std::span<const SegmentId> fresh, SegmentId after,
                ComputationId old_open);
  void resume_after(SegmentId id);
  void read(SegmentId id, bool is_last);
  void take(Statement& statement, std::vector<Diagnostic>& diagnostics, bool is_last);
  void take(const Repeat& repeat, const LocalSpan* references);
  void end_segment();
  InstructionId declare(Binder::Bound&& bound, bool is_root, Binder& binder);
  void open(Statement& statement, Entry& entry, bool may_be_renamed);
  ComputationId claim_computation(std::string_view name, bool may_be_renamed);
  void leave_computation(SegmentId close);
  void set_thread(ComputationId id, std::string thread);
  void finish();

  bool is_retired(InstructionId id) const { return !state_.segment_of.get(id); }
  bool is_retired(ComputationId id) const { return !state_.computations.get(id).open; }
  void retire(InstructionId id);
  void clear(InstructionId id);
  void clear(ComputationId id);
  void clear_until(InstructionId end);
  void finish_computation(ComputationId id);

  void revisit(SegmentId id);
  void revisit_users(InstructionId id, bool only_shape_readers);
  void revisit_callers(ComputationId id, bool only_shape_readers);
  void revisit_waiting(ComputationId scope, std::string_view name);

  Document::State& state_;
  Module& module_;

  SegmentId segment_;    // Being read.
  Binder::Place place_;  // Outside any computation, its computation is none.
  ComputationId last_computation_;
  ComputationId old_open_;

  std::vector<InstructionId> retired_instructions_;
  std::vector<ComputationId> retired_computations_;
  std::vector<InstructionId> cleared_instructions_;
  std::vector<ComputationId> cleared_computations_;
  std::map<size_t, SegmentId> to_revisit_;  // By offset.
  bool preamble_changed_ = false;
};

}  // namespace hlod
