// All-gathers that undo a sharding, or that repeat for nothing.
#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analysis/cost/collectives.h"
#include "analysis/flow/loop_invariants.h"
#include "daemon/reports/advice/advice.h"
#include "daemon/reports/amounts.h"
#include "ir/verify/device_counts.h"

namespace hlod {
namespace {

using Gathers = absl::flat_hash_map<InstructionId, const Collective*>;  // By their result.

// XLA gathers along a mesh one axis at a time, with changes of layout in between.
int64_t devices_gathered(const Module& module, const Collective& last, const Gathers& gathers) {
  constexpr int kMostSteps = 16;
  int64_t devices = last.group_size;
  InstructionId id = module[last.instruction].operands[0];
  for (int step = 0; step < kMostSteps; ++step) {
    if (const auto earlier = gathers.find(id); earlier != gathers.end()) {
      devices = std::min<int64_t>(devices * earlier->second->group_size, INT32_MAX);
      id = earlier->second->instruction;
    } else if (module[id].operands.size() != 1 ||
               module[id].shape.element_count() != module.operand(id, 0).shape.element_count()) {
      break;
    }
    id = module[id].operands[0];
  }
  return devices;
}

}  // namespace

void advise_on_gathers(Consultation& consultation) {
  const Module& module = consultation.module;
  std::vector<Collective> found =
      kept<CollectiveFinder>(consultation.subject.unit(), consultation.assumed_trips)->find();
  std::erase_if(found, [&](const Collective& collective) {
    return collective.opcode != Opcode::kAllGather || collective.group_size < 2 ||
           module[collective.instruction].operands.empty();
  });
  if (found.empty()) return;
  Gathers gathers;
  for (const Collective& gather : found) {
    gathers[gather.done ? gather.done : gather.instruction] = &gather;
  }
  const LoopInvariants invariants(module);
  const DeviceCounts counts = device_counts_of(module.header());
  for (const Collective& gather : found) {
    const int64_t bytes = gather.result.byte_size();
    const std::string shape = gather.result.text_without_layout();
    const auto& operands = module[gather.instruction].operands;
    const auto is_invariant = [&](InstructionId id) { return invariants.is_invariant(id); };
    Advice advice{.instruction = gather.instruction};
    if (std::ranges::all_of(operands, is_invariant)) {
      advice.kind = "gathered-in-loop";
      advice.summary = "gathered in every iteration";
      advice.text = absl::StrCat(
          "The same array ", shape, " is gathered in every iteration. Gather it once before the ",
          "loop, with jax.lax.all_gather or jax.lax.with_sharding_constraint.",
          gather.unknown_loop ? " The saving is for one step of a loop of unknown length." : "");
      advice.saves_bytes = gather.unknown_loop ? bytes : to_amount(gather.total_bytes()) - bytes;
      advice.saving = Advice::kSending;
    } else if (const int64_t devices = devices_gathered(module, gather, gathers);
               devices / counts.replicas >= counts.partitions) {
      advice.kind = "gathered-whole";
      advice.summary = "gathered whole on every device";
      advice.text = absl::StrCat(
          "The array ", shape, " is gathered whole on each of ", devices, " devices. Keep it ",
          "sharded, with out_shardings or jax.lax.with_sharding_constraint, along an axis that ",
          "its users need not cross.");
      advice.saves_bytes = bytes - bytes / devices;
    }
    if (advice.saves_bytes >= consultation.least_saving()) consultation.advice.push_back(advice);
  }
}

}  // namespace hlod
