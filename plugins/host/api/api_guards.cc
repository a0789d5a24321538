// The ABI's functions that tell a pass what it must leave alone: stages, buffers and markers.
#include <vector>

#include "analysis/flow/in_place.h"
#include "analysis/memory/safety.h"
#include "analysis/memory/trip_count.h"
#include "ir/core/remembered.h"
#include "plugins/host/api/binding.h"
#include "plugins/host/api/ir_invariants.h"
#include "plugins/host/api/markers.h"

namespace hlod {
namespace {

static_assert(static_cast<int>(Stage::kEarly) == HLOD_STAGE_EARLY &&
              static_cast<int>(Stage::kUnfinished) == HLOD_STAGE_UNFINISHED &&
              static_cast<int>(Stage::kLate) == HLOD_STAGE_LATE);

struct RememberedHazards {
  explicit RememberedHazards(const Module& module) : as_written(module), edges_only(module) {}
  Remembered<std::vector<Hazard>> as_written, edges_only;
};

bool hazard_at(Run& run, bool edges_only, size_t i, hlod_hazard* out) {
  auto& remembered = run.attachments.get<RememberedHazards>(run.module);
  const std::vector<Hazard>& hazards =
      (edges_only ? remembered.edges_only : remembered.as_written).get([&] {
        return find_hazards(run.analyses(),
                            edges_only ? Ordering::kEdgesOnly : Ordering::kAsWritten);
      });
  if (i >= hazards.size()) return false;
  const Hazard& hazard = hazards[i];
  *out = {.kind = binding::encode(run, name_of(hazard.kind)),
          .value = {binding::encode(run, hazard.value.instruction), hazard.value.node},
          .writer = binding::encode(run, hazard.writer),
          .reader = binding::encode(run, hazard.reader),
          .explanation = binding::encode(run, explain(run.module, hazard))};
  return true;
}

bool has_role(Run& run, InstructionId id, uint8_t roles) {
  const BufferGuard* guard = run.rewriter.guard();
  return guard != nullptr && guard->roles().has(id, roles);
}

}  // namespace

void bind_guard_functions(hlod_api& api) {
  bind(api.stage, [](Run& run) { return static_cast<int32_t>(run.call.stage); });
  bind(api.shares_buffer,
       [](Run& run, InstructionId id) { return has_role(run, id, BufferRoles::kShared); });
  bind(api.orders_accesses, [](Run& run, InstructionId from, InstructionId to) {
    return has_role(run, from, BufferRoles::kAfterAccess) &&
           has_role(run, to, BufferRoles::kBeforeWrite);
  });
  bind(api.in_place_pairs, [](Run& run, InstructionId id) {
    std::vector<hlod_in_place_pair>& raw = run.scratch.pairs;
    raw.clear();
    for (const InPlacePair& pair : run.analyses().in_place().pairs(id)) {
      raw.push_back({pair.output, pair.operand, pair.operand_node});
    }
    return hlod_in_place_pairs{raw.data(), raw.size()};
  });
  bind(api.hazard_at, [](Run& run, bool edges_only, size_t i, hlod_hazard* out) {
    return hazard_at(run, edges_only, i, out);
  });
  bind(api.obstacle, [](Run& run, InstructionId id, int32_t action) {
    check_index(action, static_cast<int>(PassAction::kInline) + 1, "action");
    return obstacle_to(static_cast<PassAction>(action), run.module, id);
  });
  bind(api.trip_count, [](Run& run, InstructionId id) -> int64_t {
    if (run.module[id].opcode != Opcode::kWhile) {
      throw Error("asked for the trip count of " + quoted_name(run.module, id) +
                  ", which is no loop");
    }
    return trip_count(run.module, id).value_or(-1);
  });
}

}  // namespace hlod
