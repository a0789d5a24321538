#pragma once

#include <cstdint>
#include <optional>

#include "analysis/memory/plan.h"
#include "analysis/memory/trace_watch.h"

namespace hlod {

// What `plan_memory` gives, kept while a module changes in ways that buffers cannot see. It packs
// the temporaries only when it is asked to.
//
// Each query is for a verified module whose analyses are current. All refer to one plan, which is
// valid until the module changes.
class PlanKeeper {
 public:
  explicit PlanKeeper(const Module& module) : watch_(module) {}

  const MemoryPlan& plan(const Analyses& analyses);  // Packed or not.
  const MemoryPlan& packed_plan(const Analyses& analyses);
  const MemoryPeak& peak(const Analyses& analyses);

  // How often the whole module has been planned, and packed on request.
  struct Work {
    uint64_t plans = 0, packings = 0;
  };
  Work work() const { return work_; }

 private:
  TraceWatch watch_;
  std::optional<MemoryPlan> plan_;
  std::optional<MemoryPeak> peak_;
  Work work_;
};

}  // namespace hlod
