#include "analysis/memory/copies.h"

#include <algorithm>
#include <array>
#include <map>

#include "analysis/memory/coalescer.h"

namespace hlod {
namespace {

CopyReason layout_reason(const Shape& from, const Shape& to) {
  return from.layout().memory_space != to.layout().memory_space ? CopyReason::kChangesMemorySpace
                                                                : CopyReason::kChangesLayout;
}

class CopyFinder {
 public:
  CopyFinder(const Module& module, const Trace& trace)
      : module_(module), trace_(trace), coalescer_(module, trace) {}

  std::vector<Copy> run() {
    for (size_t i = 0; i < trace_.copies.size(); ++i) {
      const TracedCopy& traced = trace_.copies[i];
      const std::optional<Conflict>& conflict = coalescer_.conflicts()[i];
      if (!conflict && traced.site.kind != CopySite::kWritten) continue;
      Copy copy{traced.site, trace_[traced.from.value].position, *traced.to.shape};
      if (conflict) find_reason(copy, traced, *conflict);
      count(copy, trace_.steps[traced.step]);
    }
    for (const TraceStep& step : trace_.steps) {
      if (step.kind == TraceStep::kRun) find_fused_copies(step);
    }
    std::vector<Copy> copies;
    for (const auto& [site, copy] : found_) copies.push_back(copy);
    sort_copies(module_, copies);
    return copies;
  }

 private:
  // A computation with several callers needs a copy if any of them does.
  void count(const Copy& copy, const TraceStep& step) {
    Copy& known = found_.try_emplace(copy.site, Copy{.executions = 0}).first->second;
    const double executions = known.executions + step.executions;
    const InstructionId unknown_loop = known.unknown_loop ? known.unknown_loop : step.unknown_loop;
    if (known.reason == CopyReason::kNotNeeded) known = copy;
    known.executions = executions;
    known.unknown_loop = unknown_loop;
    known.executions_known = !unknown_loop;
  }

  // A copy within a fusion moves bytes only if it changes their layout or writes an output.
  void find_fused_copies(const TraceStep& step) {
    const Instruction& fusion = module_[step.instruction];
    if (fusion.opcode != Opcode::kFusion || is_plain_copy(module_, step.instruction)) return;
    for (const InstructionId id : module_.instructions(fusion.callees[0])) {
      if (module_[id].opcode != Opcode::kCopy || !module_[id].shape.is_array()) continue;
      const Shape& from = module_.operand(id, 0).shape;
      Copy copy{{CopySite::kWritten, id}, {module_[id].operands[0]}, module_[id].shape};
      copy.cause = step.instruction;
      if (from.layout() != copy.shape.layout()) {
        copy.reason = layout_reason(from, copy.shape);
      } else if (is_output(id)) {
        copy.reason = CopyReason::kFusionOutput;
      } else {
        continue;
      }
      count(copy, step);
    }
  }

  bool is_output(InstructionId id) const {
    return module_.is_root(id) || std::ranges::any_of(module_.uses(id), [&](Use use) {
             return module_.is_root(use.user) && module_[use.user].opcode == Opcode::kTuple;
           });
  }

  void find_reason(Copy& copy, const TracedCopy& traced, const Conflict& conflict) const {
    const TracedValue& held = trace_[conflict.held];
    const TracedValue& written = trace_[conflict.written];
    copy.cause = written.position.instruction;
    if (conflict.kind == Conflict::kLayout) {
      copy.reason = layout_reason(*traced.from.shape, *traced.to.shape);
      copy.cause = held.position.instruction;
    } else if (conflict.kind == Conflict::kView) {
      copy.reason = CopyReason::kPartOfBuffer;
      copy.cause = copy.view = traced.from.view;
    } else if (is_read_only(held) || is_read_only(written)) {
      const TracedValue& fixed = is_read_only(held) ? held : written;
      copy.reason = fixed.kind == TracedValue::kConstant ? CopyReason::kConstant
                                                         : CopyReason::kParameterNotDonated;
      copy.cause = fixed.position.instruction;
      copy.reader = (is_read_only(held) ? written : held).position.instruction;
    } else if (conflict.kind == Conflict::kBothPinned) {
      const bool is_donated =
          held.kind == TracedValue::kDonated || written.kind == TracedValue::kDonated;
      copy.reason =
          is_donated ? CopyReason::kOutputOverwritesParameter : CopyReason::kOutputHeldTwice;
      copy.cause = module_[module_.entry()].root;
    } else {
      copy.reader = held.last_reader ? held.last_reader : held.position.instruction;
      if (held.end_without_views < written.begin) copy.view = held.last_view;
      copy.reason = overlap_reason(copy, traced, conflict);
    }
  }

  static bool is_read_only(const TracedValue& value) {
    return value.kind == TracedValue::kConstant || value.kind == TracedValue::kParameter;
  }

  CopyReason overlap_reason(const Copy& copy, const TracedCopy& traced,
                            const Conflict& conflict) const {
    switch (trace_[conflict.written].kind) {
      case TracedValue::kUpdated:
        return copy.reader == copy.cause ? CopyReason::kReadDuringUpdate
                                         : CopyReason::kReadAfterUpdate;
      case TracedValue::kLoopState:
        return CopyReason::kLoopState;
      case TracedValue::kBranchResult:
        return CopyReason::kBranchResult;
      default:
        break;
    }
    // An ordinary result, which writes over something only because of where it is headed.
    const Position writer = trace_[conflict.written].position;
    const ComputationId computation = module_.parent(writer.instruction);
    if (trace_.steps[traced.step].loop_depth > 0 ||
        trace_.steps[step_at(trace_[conflict.written].begin)].loop_depth > 0) {
      return CopyReason::kLoopState;
    }
    const bool is_in_branch = std::ranges::any_of(module_.callers(computation), [&](Use call) {
      return module_[call.user].opcode == Opcode::kConditional;
    });
    const bool is_headed_for_branch = trace_[traced.to.value].kind == TracedValue::kBranchResult ||
                                      computation != module_.parent(traced.site.instruction);
    return is_in_branch || is_headed_for_branch ? CopyReason::kBranchResult
                                                : CopyReason::kOutputOverwritesParameter;
  }

  const Module& module_;
  const Trace& trace_;
  Coalescer coalescer_;
  std::map<CopySite, Copy> found_;
};

}  // namespace

std::string_view name_of(CopyReason reason) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"not-needed", "changes-layout", "changes-memory-space", "parameter-not-donated", "constant",
       "read-after-update", "read-during-update", "loop-state", "branch-result",
       "output-held-twice", "output-overwrites-parameter", "part-of-buffer", "fusion-output"});
  return kNames[static_cast<size_t>(reason)];
}

std::vector<Copy> find_copies(const Analyses& analyses, std::optional<int64_t> assumed_trips) {
  return copies_in(analyses.module(),
                   trace_module(analyses, default_schedule(analyses),
                                {.questions_copies = true, .assumed_trips = assumed_trips}));
}

std::vector<Copy> copies_in(const Module& module, const Trace& trace) {
  return CopyFinder(module, trace).run();
}

void sort_copies(const Module& module, std::vector<Copy>& copies) {
  const auto goes_first = [&](const Copy& a, const Copy& b) {
    if (a.total_bytes() != b.total_bytes()) return a.total_bytes() > b.total_bytes();
    if (a.site.instruction == b.site.instruction) return a.site < b.site;
    return module.precedes(a.site.instruction, b.site.instruction);
  };
  if (!std::ranges::is_sorted(copies, goes_first)) std::ranges::sort(copies, goes_first);
}

std::string explain(const Module& module, const Copy& copy,
                    const std::function<std::string(InstructionId)>& mention) {
  const std::string cause = copy.cause ? mention(copy.cause) : "";
  const std::string reader = copy.reader ? mention(copy.reader) : "";
  const bool is_returned = copy.reader == module[module.entry()].root;
  const std::string use = is_returned && module[copy.reader].opcode == Opcode::kTuple
                              ? "each output needs a buffer of its own"
                              : reader + " would write over it or return it";
  switch (copy.reason) {
    case CopyReason::kNotNeeded:
      return "not needed: in this order, neither side is overwritten while the other is in use";
    case CopyReason::kChangesLayout:
    case CopyReason::kChangesMemorySpace: {
      const InstructionId at = copy.site.instruction;
      const Shape& from = copy.is_written()
                              ? module.operand(at, 0).shape
                              : module[copy.source.instruction].shape.subshape(copy.source.node);
      return std::string(copy.reason == CopyReason::kChangesLayout ? "changes layout"
                                                                   : "changes memory space") +
             " from " + from.text() + " to " + copy.shape.text();
    }
    case CopyReason::kParameterNotDonated:
      return "the parameter " + cause + " is not donated, and " + use;
    case CopyReason::kConstant:
      return cause + " is a constant, and " + use;
    case CopyReason::kReadAfterUpdate:
      return "read by " + reader + " after the in-place update " + cause;
    case CopyReason::kReadDuringUpdate:
      return "the in-place update " + cause + " also reads the value that it overwrites";
    case CopyReason::kLoopState:
      if (module[copy.cause].opcode == Opcode::kParameter) {
        return "elements of the loop state " + cause + " change places";
      }
      if (module[copy.cause].opcode != Opcode::kWhile) {
        return cause + " writes a loop's next state while " + reader + " still needs the old one";
      }
      return copy.reader == copy.cause
                 ? "two elements of the state of " + cause + " would lie in one buffer"
                 : "the loop " + cause + " overwrites its state, which " + reader + " still needs";
    case CopyReason::kBranchResult:
      return "all branches put their result in one buffer, which " + cause + " would write while " +
             reader + " still needs what it holds";
    case CopyReason::kOutputHeldTwice:
      return "two outputs hold one value, and each needs a buffer of its own";
    case CopyReason::kOutputOverwritesParameter:
      return copy.reader ? cause + " writes an output over its donated parameter, which " + reader +
                               " still needs"
                         : "a donated parameter's buffer is promised to another output";
    case CopyReason::kPartOfBuffer:
      return cause + " is a view of part of a buffer, and a whole buffer is needed";
    case CopyReason::kFusionOutput:
      return "the fusion " + cause + " writes it as an output, which has a buffer of its own";
  }
  return {};
}

std::string explain(const Module& module, const Copy& copy) {
  return explain(module, copy, [&](InstructionId id) { return module[id].name.str(); });
}

}  // namespace hlod
