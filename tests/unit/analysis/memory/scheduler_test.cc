#include "analysis/memory/scheduler.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include <numeric>
#include <string>
#include <vector>

#include "analysis/memory/peak_search.h"
#include "analysis/memory/safety.h"
#include "analysis/memory/schedule_graph.h"
#include "tests/unit/ir/eval/helpers.h"

namespace hlod::test {
namespace {

// Gives the module the order that the search finds.
FrugalSchedule reschedule(Module& module) {
  FrugalSchedule found = frugal_schedule(Analyses(module));
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : found.schedule.get(computation)) module.move(id, {});
  }
  return found;
}

int64_t temporaries_of(const Module& module) {
  return totals_of(plan_memory(Analyses(module))).temporary_bytes;
}

// Each of the branches widens the argument and sums it up again. All widening comes first.
std::string wide_branches(int count, const std::string& widening = "broadcast(x), dimensions={}") {
  std::string text = R"(HloModule m, is_scheduled=true
plus {
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  c = f32[] add(a, b)
}
main {
  x = f32[] parameter(0)
  sum0 = f32[] constant(0)
)";
  for (int i = 0; i < count; ++i)
    absl::StrAppend(&text, "wide", i, " = f32[1024] ", widening, "\n");
  for (int i = 0; i < count; ++i) {
    absl::StrAppend(&text, "sum", i + 1, " = f32[] reduce(wide", i, ", sum", i,
                    "), dimensions={0}, to_apply=plus\n");
  }
  return text + "}\n";
}

TEST(Scheduler, MakesAValueOnlyWhenItIsNeeded) {
  const auto document = verified(wide_branches(8));
  EXPECT_GE(reschedule(document->module()).default_temporary_bytes, 8 * 4096);
  EXPECT_LT(temporaries_of(document->module()), 2 * 4096);
}

TEST(Scheduler, KeepsTheModulesOrderIfNoneIsBetter) {
  const auto document = verified(wide_branches(8));
  const Module& module = document->module();
  const std::vector<InstructionId> first =
      reschedule(document->module()).schedule.get(module.entry());
  EXPECT_EQ(reschedule(document->module()).schedule.get(module.entry()), first);
}

TEST(Scheduler, KeepsTheOrderOfCollectivesAndSideEffects) {
  for (const char* widening :
       {"custom-call(x), custom_call_target=\"f\", custom_call_has_side_effect=true",
        "all-reduce(v), to_apply=plus"}) {
    // The sums want the last one first.
    const auto document = verified(absl::StrReplaceAll(
        wide_branches(3, widening), {{"reduce(wide0", "reduce(wide2"},
                                     {"reduce(wide2", "reduce(wide0"},
                                     {"  sum0 =", "  v = f32[1024] parameter(1)\n  sum0 ="}}));
    Module& module = document->module();
    reschedule(module);
    const auto id = [&](const char* name) { return module.find(module.entry(), name); };
    EXPECT_TRUE(module.precedes(id("wide0"), id("wide1")) &&
                module.precedes(id("wide1"), id("wide2")));
  }
}

TEST(Scheduler, KeepsAReaderAheadOfTheUpdateThatOnlyTheScheduleOrdersAfterIt) {
  const auto document = verified(R"(HloModule m, is_scheduled=true
main {
  i = s32[] parameter(0)
  a = f32[4] iota(), iota_dimension=0
  old = f32[4,256] broadcast(a), dimensions={0}
  big = f32[4096] iota(), iota_dimension=0
  u = f32[1] slice(big), slice={[7:8]}
  w = f32[4] dynamic-update-slice(a, u, i)
  bigger = f32[4,1024] broadcast(w), dimensions={0}
  r = f32[4,1280] concatenate(bigger, old), dimensions={1}
})");
  Module& module = document->module();
  ASSERT_TRUE(is_safe_as_written(Analyses(module)));
  reschedule(module);
  EXPECT_TRUE(is_safe_as_written(Analyses(module)));
}

TEST(Scheduler, LeavesXlasModulesSafeAndNoLarger) {
  int improved = 0;
  for (const std::string name : {"beam_search", "branches", "collectives", "conjugate_gradient",
                                 "convnet", "decode", "graph_net", "lstm", "stencil"}) {
    Document document(sample("jax/" + name + ".optimized.hlo"));
    const int64_t before = reschedule(document.module()).default_temporary_bytes;
    const int64_t after = temporaries_of(document.module());
    EXPECT_LE(after, before) << name;
    EXPECT_TRUE(is_safe_as_written(Analyses(document.module()))) << name;
    improved += after < before ? 1 : 0;
  }
  EXPECT_GE(improved, 3);
}

// Moving `part` or `whole` alone gains nothing: only both together can pass the peak.
TEST(PeakSearch, MovesAGroupAcrossThePeak) {
  const auto document = verified(R"(HloModule m, is_scheduled=true
main {
  x = f32[] parameter(0)
  part = f32[100] broadcast(x), dimensions={}
  whole = f32[100] reverse(part), dimensions={0}
  peak = f32[1000] broadcast(x), dimensions={}
  small = f32[1] slice(peak), slice={[0:1]}
  r = f32[101] concatenate(whole, small), dimensions={0}
})");
  const Analyses analyses(document->module());
  const ScheduleGraph graph = schedule_graphs(analyses, default_schedule(analyses)).front();
  NodeOrder order(graph.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  uint64_t work = 0;
  EXPECT_EQ(graph.peak(order), 4404);
  EXPECT_EQ(graph.peak(lower_peak(graph, order, work)), 4004);
}

TEST(Scheduler, WorkIsLinear) {
  const auto work = [](int count) {
    const Document document(wide_branches(count));
    return frugal_schedule(Analyses(document.module())).work;
  };
  EXPECT_LE(work(300), 15 * work(30));
}

}  // namespace
}  // namespace hlod::test
