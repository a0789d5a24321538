// A module's flattened schedule, with the live range of every array.
//
// Each call, loop and branch is expanded where it is called, so a computation with two callers has
// two sets of values. Wherever two values ought to lie in one buffer, as around an in-place update
// or a loop, the trace has a copy between them; the coalescer then drops every copy that it can.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "analysis/flow/analyses.h"
#include "analysis/memory/order.h"

namespace hlod {

using ValueId = Id<struct TracedValueTag>;

// A step has three moments: it makes its copies, reads its operands and writes its results.
enum Phase : uint8_t { kCopyPhase, kReadPhase, kWritePhase, kPhaseCount };
using Time = uint32_t;
inline Time time_of(uint32_t step, Phase phase) { return step * kPhaseCount + phase; }
inline uint32_t step_at(Time time) { return time / kPhaseCount; }

// An array, for one unbroken interval of time.
struct TracedValue {
  enum Kind : uint8_t {
    kResult,
    kUpdated,  // Written in place over an operand.
    kLoopState,
    kBranchResult,
    kConstant,
    kParameter,  // The caller's: it may not be written.
    kDonated,
    kOutput,
  };

  Position position;
  Kind kind = kResult;
  int64_t bytes = 0;
  Time begin = 0, end = 0;
  // Values with the same content hold the same bytes, so they may overlap in one buffer.
  ValueId content;
  InstructionId last_reader;
  // If it ends by being read through a slice that is marked in place: that slice, and when it
  // would end otherwise.
  InstructionId last_view;
  Time end_without_views = 0;
};

// An array as an instruction sees it. Without a value, the node is a tuple or a token.
struct Reference {
  ValueId value;
  InstructionId view;  // A slice that is marked in place, if it is only a part of the value.
  int64_t offset = 0;
  const Shape* shape = nullptr;  // As the bytes lie. It is the module's.
  // Of an operand: it is used up before any result is written, so a result may take its buffer.
  bool is_consumed = false;
};

// Where a copy stands, or would have to.
struct CopySite {
  enum Kind : uint8_t {
    kOperand,    // Between an operand and its user.
    kParameter,  // Between a parameter and its users.
    kRoot,       // After the root of a computation.
    kWritten,    // A copy that the module has.
  };

  Kind kind = kWritten;
  InstructionId instruction;
  uint32_t operand = 0, node = 0;
  friend auto operator<=>(const CopySite&, const CopySite&) = default;
};

struct TracedCopy {
  CopySite site;
  uint32_t step = 0;
  Reference from, to;
};

struct TraceStep {
  enum Kind : uint8_t {
    kRun,
    kPass,    // Nothing but its copies.
    kTest,    // A loop: jumps if its input is false, and else makes its copies.
    kSelect,  // A conditional: its input picks one of `Trace::branch_starts`, from `target` on.
    kJump,
  };
  struct Range {
    uint32_t begin = 0, end = 0;
  };

  Kind kind = kRun;
  InstructionId instruction;
  uint32_t target = 0;
  // In `Trace::references`, a reference for each node of each operand, and of the result.
  Range inputs, outputs;
  Range copies;
  uint32_t loop_depth = 0;
  double executions = 1;       // The product of the trip counts around it, where known.
  InstructionId unknown_loop;  // The outermost one around it whose count is not.
};

// It is valid until the module changes.
struct Trace {
  // An instruction, with the last step up to its end. Those that pass values on take none.
  struct Finish {
    InstructionId instruction;
    uint32_t step = 0;
    TraceStep::Range result;
  };

  const TracedValue& operator[](ValueId id) const { return values[id.index]; }
  std::span<const Reference> at(TraceStep::Range range) const {
    return std::span(references).subspan(range.begin, range.end - range.begin);
  }

  std::vector<TraceStep> steps;
  std::vector<TracedValue> values;
  std::vector<Reference> references;
  std::vector<TracedCopy> copies;
  std::vector<uint32_t> branch_starts;
  std::vector<std::pair<ValueId, ValueId>> must_alias;  // With never a copy between.
  // A result, and an operand whose buffer it may take.
  std::vector<std::pair<ValueId, ValueId>> reuses;
  TraceStep::Range arguments, results;  // The entry's, node by node.
  std::vector<TraceStep::Range> constants;
  std::vector<Finish> finishes;
  std::vector<Position> unmatched_donors;
};

// A copy of one array, be it asynchronous or wrapped in a fusion.
bool is_plain_copy(const Module& module, InstructionId id);

struct TraceOptions {
  // Whether the module's own copies are among `Trace::copies`, to be dropped if nothing needs them.
  // Otherwise they are operations like any other.
  bool questions_copies = false;
  std::optional<int64_t> assumed_trips;  // For loops whose trip count is unknown.
};

// For a verified module whose analyses are current. Throws Error if the calls nest too deep or
// expand too far.
Trace trace_module(const Analyses& analyses, const Schedule& schedule, TraceOptions options = {});

}  // namespace hlod
