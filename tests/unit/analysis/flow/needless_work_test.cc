#include "analysis/flow/waste.h"

#include <gtest/gtest.h>

#include "tests/support/awkward_modules.h"
#include "tests/support/documents.h"
#include "tests/support/random_edits.h"
#include "tests/support/rounds.h"

namespace hlod::test {
namespace {

constexpr std::string_view kLoop = R"(
callee {
  x = f32[] parameter(0)
  ROOT y = f32[] negate(x)
}
body {
  s = (f32[], f32[]) parameter(0)
  a = f32[] get-tuple-element(s), index=0
  b = f32[] get-tuple-element(s), index=1
  called = f32[] call(b), to_apply=callee
  twice = f32[] add(called, called)
  sum = f32[] add(a, twice)
  idle = f32[] call(a), to_apply=callee
  ROOT next = (f32[], f32[]) tuple(sum, b)
}
test {
  s = (f32[], f32[]) parameter(0)
  ROOT no = pred[] constant(false)
}
ENTRY main {
  p = (f32[], f32[]) parameter(0)
  ROOT loop = (f32[], f32[]) while(p), condition=test, body=body
}
)";

std::string summary(const Module& module, const Waste& waste) {
  std::string text;
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      if (waste.unused().contains(id)) text += "unused:" + module[id].name + " ";
      if (waste.recomputed().contains(id)) text += module[id].name + " ";
    }
  }
  return text;
}

TEST(Waste, FollowsEditsAndTheirUndoing) {
  const struct {
    std::string_view from, to, expected;
  } cases[] = {
      {"tuple(sum, b)", "tuple(b, sum)", "unused:idle "},
      {"(s), index=1", "(s), index=00", "unused:idle "},
      {"negate(x)", "rng(x, x), distribution=rng_uniform", ""},
      {"while(p), condition=test, body=body", "call(p), to_apply=body", "unused:idle "},
      {"called, called)", "called, called), control-predecessors={a}", "called unused:idle "},
      {"add(a, twice)", "add(a, typo)", "called unused:twice unused:idle "},
  };
  Document document{std::string(kLoop)};
  Waste waste(document.module());
  for (const auto& [from, to, expected] : cases) {
    EXPECT_EQ(summary(document.module(), waste), "called twice unused:idle ");
    replace_first(document, from, to);
    waste.update();
    EXPECT_EQ(summary(document.module(), waste), expected) << to;
    replace_first(document, to, from);
    waste.update();
  }
}

TEST(Waste, IncrementalEqualsFromScratch) {
  for (int seed = 0; seed < rounds(40); ++seed) {
    RandomEdits edits(seed % 2 == 0 ? random_flow_module(seed) : std::string(kLoop), seed);
    Document document(edits.text());
    Waste waste(document.module());
    for (int step = 0; step < 200; ++step) {
      const TextEdit edit = edits.next();
      document.replace(edit.span, edit.text);
      if (step % 5 == 3) continue;
      waste.update();
      const Waste fresh(document.module());
      ASSERT_TRUE(waste.unused() == fresh.unused() && waste.recomputed() == fresh.recomputed())
          << "seed " << seed << ", step " << step << ":\n"
          << edits.text();
    }
  }
}

TEST(Waste, BreakingALongChainCostsLittle) {
  Document document(chain_module(5000, "abs"));
  Waste waste(document.module());
  const uint64_t before = waste.work();
  replace_first(document, "(v4000)", "(typo)");
  waste.update();
  EXPECT_EQ(summary(document.module(), waste), "unused:v4000 ");
  EXPECT_LE(waste.work() - before, 4);
}

}  // namespace
}  // namespace hlod::test
