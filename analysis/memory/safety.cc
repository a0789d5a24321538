#include "analysis/memory/safety.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <tuple>

#include "analysis/flow/alias_classes.h"
#include "analysis/flow/reachability.h"
#include "analysis/flow/reached_computations.h"
#include "analysis/memory/buffer_accesses.h"

namespace hlod {
namespace {

// XLA gives a computation one set of buffers, so it clones those that have several callers before
// it inserts copies.
std::vector<Hazard> shared_computations(const Module& module, const ReachedComputations& reached) {
  std::vector<Hazard> hazards;
  for (const ComputationId id : module.computations()) {
    if (module.callers(id).size() < 2 || !reached.runs(id)) continue;
    std::vector<InstructionId> callers;
    for (const Use caller : module.callers(id)) {
      if (reached.contains(module.parent(caller.user))) callers.push_back(caller.user);
    }
    if (callers.size() < 2) continue;
    std::ranges::sort(callers, [&](auto a, auto b) { return module.precedes(a, b); });
    hazards.push_back({Hazard::kSharedComputation, {module[id].root}, callers[1], callers[0]});
  }
  return hazards;
}

// The caller gets a buffer of its own for each output.
void check_outputs(const Analyses& analyses, std::vector<Hazard>& hazards) {
  const Module& module = analyses.module();
  const InstructionId root = module[module.entry()].root;
  const ReadOnlyValues read_only(module);
  absl::flat_hash_set<uint32_t> buffers;
  for (const Part& output : Part(module, root).leaves()) {
    if (!has_bytes(output.shape())) continue;
    for (const Position value : analyses.ssa_values(output.position())) {
      if (read_only.contains(value)) {
        hazards.push_back({Hazard::kReadOnly, value, root});
      } else if (!buffers.insert(analyses.buffer_id(value)).second) {
        hazards.push_back({Hazard::kHeldTwice, output.position(), root});
      }
    }
  }
}

// No edge can put a reader ahead of a writer on which it depends.
void classify_late_reads(const Module& module, std::vector<Hazard>& hazards) {
  std::vector<Hazard*> late;
  std::vector<Precedence> pairs;
  for (Hazard& hazard : hazards) {
    if (hazard.kind != Hazard::kUnordered) continue;
    late.push_back(&hazard);
    pairs.push_back({hazard.writer, hazard.reader});
  }
  const std::vector<bool> depends = follow_from_edges(module, pairs);
  for (size_t i = 0; i < late.size(); ++i) {
    if (depends[i]) late[i]->kind = Hazard::kStillNeeded;
  }
}

void check_other_orders(const Module& module, const std::vector<Overwrite>& overwrites,
                        std::vector<Hazard>& hazards) {
  std::vector<Precedence> pairs;
  pairs.reserve(overwrites.size());
  for (const Overwrite& overwrite : overwrites) pairs.push_back(overwrite.order);
  const std::vector<bool> is_ordered = follow_from_edges(module, pairs);
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (is_ordered[i]) continue;
    hazards.push_back({Hazard::kUnordered, overwrites[i].value, pairs[i].later, pairs[i].earlier});
  }
}

enum class Extent : uint8_t { kAll, kAny };

std::vector<Hazard> buffer_hazards(const Analyses& analyses, Ordering ordering, Extent extent) {
  const Module& module = analyses.module();
  const ReachedComputations reached(module);
  std::vector<Hazard> hazards = shared_computations(module, reached);
  if (!hazards.empty()) return hazards;
  check_outputs(analyses, hazards);
  if (extent == Extent::kAny && !hazards.empty()) return hazards;

  BufferAccesses accesses(analyses);
  for (const Slot leader : analyses.alias_classes().leaders()) {
    accesses.replay(leader);
    if (extent == Extent::kAny && !accesses.hazards().empty()) return accesses.hazards();
  }
  hazards.insert(hazards.end(), accesses.hazards().begin(), accesses.hazards().end());
  classify_late_reads(module, hazards);
  if (ordering == Ordering::kEdgesOnly || !module.header().is_scheduled) {
    check_other_orders(module, accesses.overwrites(), hazards);
  }
  return hazards;
}

}  // namespace

std::vector<Hazard> SafetyChecker::hazards(const Analyses& analyses, Ordering ordering) {
  const Module& module = analyses.module();
  if (!module.entry()) return {};
  std::vector<Hazard> hazards = buffer_hazards(analyses, ordering, Extent::kAll);
  for (const Hazard& hazard : layouts_.hazards(analyses)) hazards.push_back(hazard);
  const auto place = [&](InstructionId id) {
    return id ? std::pair(module.order(module.parent(id)), module.order(id))
              : std::pair(UINT64_MAX, UINT64_MAX);
  };
  std::ranges::sort(hazards, {}, [&](const Hazard& hazard) {
    return std::tuple(place(hazard.writer), place(hazard.reader), hazard.kind,
                      place(hazard.value.instruction), hazard.value.node);
  });
  hazards.erase(std::unique(hazards.begin(), hazards.end()), hazards.end());
  return hazards;
}

bool SafetyChecker::is_safe(const Analyses& analyses) {
  return !analyses.module().entry() ||
         (buffer_hazards(analyses, Ordering::kAsWritten, Extent::kAny).empty() &&
          layouts_.hazards(analyses).empty());
}

std::vector<Hazard> find_hazards(const Analyses& analyses, Ordering ordering) {
  return SafetyChecker(analyses.module()).hazards(analyses, ordering);
}

bool is_plainly_unsafe(const Module& module) {
  return !shared_computations(module, ReachedComputations(module)).empty();
}

bool is_safe_as_written(const Analyses& analyses) {
  return SafetyChecker(analyses.module()).is_safe(analyses);
}

}  // namespace hlod
