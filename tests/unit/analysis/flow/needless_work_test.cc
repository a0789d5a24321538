// Unused instructions and loop invariants.
#include <gtest/gtest.h>

#include "analysis/flow/loop_invariants.h"
#include "analysis/flow/unused.h"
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

// The outer body sees `b` through a tuple, and through a loop that leaves it unchanged.
constexpr std::string_view kOuterLoop = R"(
outer {
  o = (f32[], f32[]) parameter(0)
  first = f32[] get-tuple-element(o), index=0
  second = f32[] get-tuple-element(o), index=1
  start = (f32[], f32[]) tuple(first, second)
  inner = (f32[], f32[]) while(start), condition=test, body=body
  changed = f32[] get-tuple-element(inner), index=0
  kept = f32[] get-tuple-element(inner), index=1
  root = f32[] sqrt(kept)
  more = f32[] add(changed, root)
  ROOT again = (f32[], f32[]) tuple(more, kept)
}
ENTRY main {
  p = (f32[], f32[]) parameter(0)
  ROOT loop = (f32[], f32[]) while(p), condition=test, body=outer
}
)";

std::string nested_loops() {
  return std::string(kLoop.substr(0, kLoop.find("ENTRY"))) + std::string(kOuterLoop);
}

struct Hints {
  explicit Hints(const Module& module) : unused(module), invariants(module) {}
  void update() {
    unused.update();
    invariants.update();
  }
  uint64_t work() const { return unused.work() + invariants.work(); }

  UnusedInstructions unused;
  LoopInvariants invariants;
};

std::string summary(const Module& module, const Hints& hints) {
  std::string text;
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      if (hints.unused.all().contains(id)) text += "unused:" + module[id].name + " ";
      if (hints.invariants.recomputed().contains(id)) text += module[id].name + " ";
    }
  }
  return text;
}

TEST(NeedlessWork, FollowsEditsAndTheirUndoing) {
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
  Hints hints(document.module());
  for (const auto& [from, to, expected] : cases) {
    EXPECT_EQ(summary(document.module(), hints), "called twice unused:idle ");
    replace_first(document, from, to);
    hints.update();
    EXPECT_EQ(summary(document.module(), hints), expected) << to;
    replace_first(document, to, from);
    hints.update();
  }
}

TEST(NeedlessWork, InvariantsAreSeenThroughInnerLoops) {
  Document document(nested_loops());
  Hints hints(document.module());
  EXPECT_EQ(summary(document.module(), hints), "called twice unused:idle root ");
  replace_first(document, "tuple(sum, b)", "tuple(sum, a)");
  hints.update();
  EXPECT_EQ(summary(document.module(), hints), "unused:idle ");
}

TEST(NeedlessWork, IncrementalEqualsFromScratch) {
  for (int seed = 0; seed < rounds(20); ++seed) {
    RandomEdits edits(seed % 2 == 0 ? random_flow_module(seed) : nested_loops(), seed);
    Document document(edits.text());
    Hints hints(document.module());
    for (int step = 0; step < 200; ++step) {
      const TextEdit edit = edits.next();
      document.replace(edit.span, edit.text);
      if (step % 5 == 3) continue;
      hints.update();
      const Hints fresh(document.module());
      ASSERT_TRUE(hints.unused.all() == fresh.unused.all() &&
                  hints.invariants.recomputed() == fresh.invariants.recomputed())
          << "seed " << seed << ", step " << step << ":\n"
          << edits.text();
    }
  }
}

TEST(NeedlessWork, BreakingALongChainCostsLittle) {
  Document document(chain_module(5000, "abs"));
  Hints hints(document.module());
  const uint64_t before = hints.work();
  replace_first(document, "(v4000)", "(typo)");
  hints.update();
  EXPECT_EQ(summary(document.module(), hints), "unused:v4000 ");
  EXPECT_LE(hints.work() - before, 6);
}

}  // namespace
}  // namespace hlod::test
