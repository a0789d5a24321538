// XLA compiles a loop that touches little memory into one kernel, which saves it dispatching each
// step. It has judged that before the hooks, while the copies still counted.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "fusions.h"
#include "precedence.h"
#include "rewrites.h"

namespace hlod::sdk {
namespace {

constexpr int64_t kMostBytes = 1024;  // XLA's default, for one iteration.
constexpr int64_t kTooMany = kMostBytes + 1;

bool is_single_kernel(Instruction call) {
  return call.is(Opcode::kCall) &&
         call.field(Attr::kFrontendAttributes, "xla_cpu_small_call") == "true";
}

// What a step without control flow computes. Too many for what such a kernel cannot hold.
int64_t bytes_touched(Instruction step) {
  switch (step.opcode()) {
    case Opcode::kParameter:
    case Opcode::kConstant:
    case Opcode::kTuple:
    case Opcode::kGetTupleElement:
    case Opcode::kBitcast:
      return 0;
    case Opcode::kCopy:
    case Opcode::kDynamicUpdateSlice:
    case Opcode::kFusion:
      break;
    default:
      return kTooMany;
  }
  const Instruction root = operation_of(step);
  if (root.is(Opcode::kFusion) || !step.shape().is_array() || !step.shape().has_plain_layout() ||
      step.shape().is_dynamic() || step.has(Attr::kBackendConfig) || step.has_side_effect()) {
    return kTooMany;
  }
  const bool is_in_place =
      root.is(Opcode::kDynamicUpdateSlice) && step_behind(step, root.operand(0));
  int64_t bytes = (is_in_place ? root.operand(1) : root).shape().byte_size();
  if (root == step) return bytes;
  for (const Instruction part : step.callee().instructions()) {
    if (part.is(Opcode::kScatter) || part.is(Opcode::kDot)) return kTooMany;
    if (part.callee_count() > 0) bytes += part.operand(0).shape().byte_size();
  }
  return bytes;
}

void outline_loop(Instruction loop) {
  const Computation kernel = Module::of(loop).add_computation("small_loop", loop.parent());
  const Builder inside(kernel);
  kernel.set_root(inside.clone(loop, {inside.parameter(0, loop.shape())}));
  const Instruction call = Builder(loop).shaped(loop.shape()).call(kernel, {loop.operand(0)});
  call.set(Attribute::of_text(Attr::kFrontendAttributes, R"({xla_cpu_small_call="true"})"));
  take_place_of(loop, call);
}

}  // namespace

void outline_loops(Context& context, const Scopes& scopes) {
  struct Summary {
    int64_t bytes = 0;
    bool has_lost_copy = false, is_in_kernel = false;
  };
  std::vector<Summary> summaries(scopes.all().size());
  const auto sum_of_callees = [&](Instruction step) {
    Summary sum;
    for (size_t i = 0; i < step.callee_count(); ++i) {
      const size_t callee = scopes.index_of(step.callee(i));
      sum.bytes += scopes[callee].caller ? summaries[callee].bytes : kTooMany;
      sum.has_lost_copy |= summaries[callee].has_lost_copy;
    }
    return sum;
  };
  for (size_t i = 0; i < summaries.size(); ++i) {
    const auto removed = context.largest_removed.find(scopes[i].computation);
    Summary& summary = summaries[i];
    summary.has_lost_copy =
        removed != context.largest_removed.end() && removed->second >= context.min_bytes;
    for (const Instruction step : scopes[i].computation.instructions()) {
      const Summary part =
          is_control_flow(step.opcode()) ? sum_of_callees(step) : Summary{bytes_touched(step)};
      summary.bytes = std::min(summary.bytes + part.bytes, kTooMany);
      summary.has_lost_copy |= part.has_lost_copy;
    }
  }

  std::vector<Instruction> loops;  // Only the outermost.
  for (size_t i = summaries.size(); i-- > 0;) {
    const Instruction caller = scopes[i].caller;
    if (!caller) continue;
    summaries[i].is_in_kernel =
        summaries[scopes.index_of(caller.parent())].is_in_kernel || is_single_kernel(caller);
    if (summaries[i].is_in_kernel || !caller.is(Opcode::kWhile)) continue;
    const Summary loop = sum_of_callees(caller);
    summaries[i].is_in_kernel = loop.has_lost_copy && loop.bytes <= kMostBytes;
    if (summaries[i].is_in_kernel && !scopes[i].is_condition()) loops.push_back(caller);
  }
  for (const Instruction loop : loops) {
    context.module.remark(kOutlineLoops, loop, "is now small enough for one kernel");
    outline_loop(loop);
  }
}

}  // namespace hlod::sdk
