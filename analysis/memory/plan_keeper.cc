#include "analysis/memory/plan_keeper.h"

#include "analysis/memory/packing.h"
#include "analysis/memory/planner.h"

namespace hlod {

const MemoryPlan& PlanKeeper::plan(const Analyses& analyses) {
  if (watch_.take(analyses).extent != TraceWatch::Difference::kNothing) {
    plan_.reset();
    peak_.reset();
  }
  if (!plan_) {
    ++work_.plans;
    plan_ = assign_buffers(analyses).plan;
  }
  return *plan_;
}

const MemoryPlan& PlanKeeper::packed_plan(const Analyses& analyses) {
  if (!plan(analyses).is_packed) {
    ++work_.packings;
    pack(*plan_);
  }
  return *plan_;
}

const MemoryPeak& PlanKeeper::peak(const Analyses& analyses) {
  const MemoryPlan& current = plan(analyses);
  if (!peak_) peak_ = peak_of(current);
  return *peak_;
}

}  // namespace hlod
