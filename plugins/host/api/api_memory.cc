// The ABI's functions for liveness, copies and schedules.
#include "analysis/memory/copies.h"
#include "analysis/memory/liveness.h"
#include "analysis/memory/scheduler.h"
#include "ir/core/remembered.h"
#include "ir/verify/contiguous_slice.h"
#include "plugins/host/api/binding.h"

namespace hlod {
namespace {

static_assert(CopySite::kOperand == HLOD_COPY_OF_OPERAND &&
              CopySite::kParameter == HLOD_COPY_OF_PARAMETER &&
              CopySite::kRoot == HLOD_COPY_OF_ROOT && CopySite::kWritten == HLOD_COPY_WRITTEN);

const Liveness& liveness(Run& run) {
  return run.attachments.get<Remembered<Liveness>>(run.module).get([&] {
    return Liveness(run.analyses());
  });
}

const FrugalSchedule& frugal(Run& run) {
  return run.attachments.get<Remembered<FrugalSchedule>>(run.module).get([&] {
    return frugal_schedule(run.analyses());
  });
}

bool copy_at(Run& run, size_t i, hlod_copy* out) {
  const std::vector<Copy>& copies =
      run.attachments.get<Remembered<std::vector<Copy>>>(run.module).get([&] {
        return find_copies(run.analyses());
      });
  if (i >= copies.size()) return false;
  const Copy& copy = copies[i];
  *out = {.site = copy.site.kind,
          .instruction = binding::encode(run, copy.site.instruction),
          .operand = copy.site.operand,
          .node = copy.site.node,
          .shape = binding::encode(run, copy.shape),
          .view = binding::encode(run, copy.view),
          .reason = binding::encode(run, name_of(copy.reason)),
          .explanation = binding::encode(run, explain(run.module, copy))};
  return true;
}

}  // namespace

void bind_memory_functions(hlod_api& api) {
  bind(api.is_live_after, [](Run& run, Position value, InstructionId at) {
    return liveness(run).is_live_after(value, at);
  });
  bind(api.interfere,
       [](Run& run, Position a, Position b) { return liveness(run).interfere(a, b); });
  bind(api.copy_at, [](Run& run, size_t i, hlod_copy* out) { return copy_at(run, i, out); });
  bind(api.frugal_order, [](Run& run, ComputationId id) { return frugal(run).schedule.get(id); });
  bind(api.temporary_bytes, [](Run& run, int32_t in_frugal_order) {
    return in_frugal_order != 0 ? totals_of(frugal(run).plan.plan).temporary_bytes
                                : frugal(run).default_temporary_bytes;
  });
  bind(api.slice_offset, [](Run& run, InstructionId id) -> int64_t {
    if (run.module[id].opcode != Opcode::kSlice) return -1;
    return contiguous_slice_offset(run.module.operand(id, 0).shape, run.module[id]).value_or(-1);
  });
}

}  // namespace hlod
