// Buffer plans, held against the plain evaluator.
#include "analysis/memory/planned_run.h"

#include <gtest/gtest.h>

#include "analysis/memory/liveness.h"
#include "daemon/workspace/run_passes.h"
#include "ir/core/limits.h"
#include "tests/support/random_module.h"
#include "tests/unit/ir/eval/rewrites.h"

namespace hlod::test {
namespace {

// How a run inside the plan differs from a plain one, once `spoil` has had its way with the plan.
std::optional<std::string> planned_difference(Unit& unit, uint64_t seed, auto spoil) {
  const Module& module = unit.module();
  ExecutablePlan plan = plan_execution(unit.analyses());
  spoil(plan);
  EvaluationContext context({}, seed);
  const Literal result = run_planned(module, plan, seeded_arguments(module, seed), context);
  return describe_difference(run_seeded(module, seed), {result, context.effects()});
}

TEST(PlannedRun, EqualsAPlainRunOnRandomModules) {
  const Pipeline passes =
      parse_pipeline("sort-in-place,slice-in-place,copy-insertion", PassTable::bundled());
  const uint64_t first = first_seed(100);
  for (uint64_t seed = first; seed < first + 100; ++seed) {
    SCOPED_TRACE("random_module(" + std::to_string(seed) + ")");
    HloFile file(random_module(seed));
    const auto as_it_is = [](ExecutablePlan&) {};
    EXPECT_EQ(planned_difference(file.unit_at(0), seed, as_it_is), std::nullopt);
    HloFile changed(run_passes(file, passes, {.text = true}).text);
    EXPECT_EQ(planned_difference(changed.unit_at(0), seed, as_it_is), std::nullopt);
  }
}

constexpr const char* kShift = R"(
shift {
  all = f32[8] parameter(0)
  head = f32[6] slice(all), slice={[0:6]}
  two = s32[] constant(2)
  ROOT moved = f32[8] dynamic-update-slice(all, head, two)
}
ENTRY main {
  x = f32[8] parameter(0)
  a = f32[8] iota(), iota_dimension=0
  b = f32[8] fusion(a), kind=kLoop, calls=shift
  c = f32[8] reverse(x), dimensions={0}
  d = f32[16] concatenate(b, c), dimensions={0}
  ROOT e = f32[2] slice(d), slice={[7:9]}
})";

PlannedBuffer& buffer_of(ExecutablePlan& plan, const Module& module, std::string_view name) {
  const Position wanted{module.find(module.entry(), name)};
  const auto value = std::ranges::find(plan.trace.values, wanted, &TracedValue::position);
  return plan.plan.buffers[plan.buffer_of_value[value - plan.trace.values.begin()]];
}

TEST(PlannedRun, ACorruptedPlanGivesAWrongResult) {
  Unit unit(kShift);
  EXPECT_EQ(planned_difference(unit, 1, [](ExecutablePlan&) {}), std::nullopt);
  // Two live values in one place; then an update in place that reads what it overwrites.
  for (const char* other : {"c", "a"}) {
    const auto overlay = [&](ExecutablePlan& plan) {
      PlannedBuffer& moved = buffer_of(plan, unit.module(), other);
      moved.allocation = buffer_of(plan, unit.module(), "b").allocation;
      moved.offset = buffer_of(plan, unit.module(), "b").offset;
    };
    EXPECT_NE(planned_difference(unit, 1, overlay), std::nullopt) << other;
  }
}

TEST(PlannedRun, ValidationCatchesADroppedCopyInTheBuffersAsWritten) {
  const auto in_buffers = [](const Module& module) -> EntryRunner {
    Analyses analyses(module);
    analyses.update();
    return [&module, plan = plan_as_written(analyses)](auto arguments, EvaluationContext& context) {
      return run_planned(module, plan, arguments, context);
    };
  };
  // The update overwrites a value that is read later; then a parameter that is not donated.
  for (const std::string source : {"grown", "x"}) {
    const std::string text = R"(HloModule m, is_scheduled=true
    ENTRY main {
      x = f32[8] parameter(0)
      y = f32[2] parameter(1)
      i = s32[] parameter(2)
      grown = f32[8] exponential(x)
      spare = f32[8] copy(grown)
      safe = f32[8] copy()" + source +
                             R"()
      updated = f32[8] dynamic-update-slice(safe, y, i)
      sum = f32[8] add(grown, spare)
      ROOT result = f32[8] subtract(updated, sum)
    })";
    const Validation right =
        validate_rewrites(text, {{"spare", "grown"}}, {.run_in_buffers = in_buffers});
    EXPECT_FALSE(right.mismatch);
    EXPECT_GT(right.runs_in_buffers, 0);
    EXPECT_FALSE(validate_rewrites(text, {{"safe", source.c_str()}}).mismatch);
    const Validation wrong = validate_rewrites(text, {{"spare", "grown"}, {"safe", source.c_str()}},
                                               {.run_in_buffers = in_buffers});
    ASSERT_TRUE(wrong.mismatch);
    expect_contains(wrong.mismatch->description, "in its buffers");
    EXPECT_EQ(wrong.mismatch->rewritten.at(0).instruction, "safe");
  }
}

TEST(PlannedRun, NestsCallsAsDeepAsAPlainRun) {
  const auto nested = [](int depth) {
    std::string text = "c0 {\nx = f32[] parameter(0)\n}\n";
    for (int i = 1; i <= depth; ++i) {
      text += "c" + std::to_string(i) + " {\nx = f32[] parameter(0)\n" +
              "y = f32[] call(x), to_apply=c" + std::to_string(i - 1) + "\n}\n";
    }
    Unit unit(text);
    return planned_difference(unit, 1, [](ExecutablePlan&) {});
  };
  EXPECT_EQ(nested(limits::kCallDepth), std::nullopt);
  expect_error([&] { nested(limits::kCallDepth + 1); }, "calls nest more than 1000 deep");
}

TEST(Liveness, FollowsTheOrderOfExecution) {
  Unit unit(kShift);
  const auto id = [&](std::string_view name) {
    return unit.module().find(unit.module().entry(), name);
  };
  const Liveness liveness(unit.analyses());
  EXPECT_TRUE(liveness.is_live_after({id("b")}, id("c")));
  EXPECT_FALSE(liveness.is_live_after({id("b")}, id("d")));
  EXPECT_FALSE(liveness.is_live_after({id("d")}, id("b")));
  EXPECT_TRUE(liveness.interfere({id("b")}, {id("c")}));
  EXPECT_FALSE(liveness.interfere({id("a")}, {id("d")}));
}

}  // namespace
}  // namespace hlod::test
