#include "ir/eval/validation.h"

#include <gtest/gtest.h>

#include "tests/unit/ir/eval/rewrites.h"

namespace hlod::test {
namespace {

constexpr std::string_view kIdentities = R"(
  x = f32[4] parameter(0)
  zero = f32[4] constant({0, 0, 0, 0})
  one = f32[4] constant({1, 1, 1, 1})
  times_one = f32[4] multiply(x, one)
  plus_zero = f32[4] add(times_one, zero)
  over_one = f32[4] divide(plus_zero, one)
  grown = f32[4] exponential(x)
  size = f32[4] abs(grown)
)";

std::string whole() {
  return "ENTRY main {" + std::string(kIdentities) +
         "ROOT out = (f32[4], f32[4]) tuple(size, over_one)\n}";
}

std::string unrunnable() {
  return "ENTRY main {" + std::string(kIdentities) +
         "ROOT out = f32[4] custom-call(size, over_one), custom_call_target=\"k\"\n}";
}

TEST(Validation, AcceptsExactRewrites) {
  const Validation validation = validate_rewrites(whole(), {{"times_one", "x"}, {"size", "grown"}});
  EXPECT_FALSE(validation.mismatch);
  EXPECT_GE(validation.whole_runs, 6);
  EXPECT_TRUE(validation.unchecked.empty());
}

TEST(Validation, NamesTheOneWrongRewriteAmongRightOnes) {
  for (const std::string& text : {whole(), unrunnable()}) {
    const Validation validation = validate_rewrites(
        text, {{"times_one", "x"}, {"plus_zero", "x"}, {"over_one", "x"}, {"size", "grown"}});
    ASSERT_TRUE(validation.mismatch);
    expect_contains(validation.mismatch->description, "was 0 and is now -0");
    expect_contains(validation.mismatch->description, "%x = f32[4] {");
    EXPECT_EQ(validation.mismatch->rewritten.at(0), (Mismatch::Name{"main", "plus_zero"}));
  }
}

TEST(Validation, TellsApartRewritesThatArriveAsOneUpdate) {
  const auto document = verified(whole());
  Module& module = document->module();
  const Transaction transaction(module);
  const InstructionId root = module[module.entry()].root;
  Instruction tuple = module[root];
  tuple.operands = {module.find_all("grown").at(0), module.find_all("x").at(0)};
  module.update(root, tuple);
  EXPECT_EQ(validate(module, transaction).mismatch.value().rewritten.at(0).instruction, "over_one");
}

TEST(Validation, ToleratesUnderFastMathOnlyWhatIsClose) {
  EXPECT_FALSE(validate_rewrites(whole(), {{"plus_zero", "x"}}, {.fast_math = true}).mismatch);
  EXPECT_TRUE(validate_rewrites(whole(), {{"plus_zero", "one"}}, {.fast_math = true}).mismatch);
}

TEST(Validation, ComparesRegionsWithWhatFeedsThem) {
  const Validation validation =
      validate_rewrites(unrunnable(), {{"times_one", "x"}, {"size", "grown"}});
  EXPECT_FALSE(validation.mismatch);
  EXPECT_EQ(validation.regions, 2);
  EXPECT_TRUE(validation.unchecked.empty());
}

TEST(Validation, StopsWhenItsProgressCallbackThrows) {
  struct Stop {};
  for (const std::string& text : {whole(), unrunnable()}) {
    int calls = 0;
    const auto stop = [&](int64_t /*steps*/) {
      if (++calls > 20) throw Stop{};
    };
    EXPECT_THROW(validate_rewrites(text, {{"times_one", "x"}}, {.on_progress = stop}), Stop);
    expect_error(
        [&] {
          validate_rewrites(text, {{"times_one", "x"}},
                            {.on_progress = [](int64_t) { throw Error("cancelled"); }});
        },
        "cancelled");
  }
}

TEST(Validation, TriesIndicesOutOfRange) {
  const Validation validation = validate_rewrites(R"(ENTRY main {
    i = s32[] parameter(0)
    table = s32[4] iota(), iota_dimension=0
    entry = s32[1] dynamic-slice(table, i), dynamic_slice_sizes={1}
    ROOT found = s32[] reshape(entry)
  })",
                                                  {{"found", "i"}});
  ASSERT_TRUE(validation.mismatch);
  expect_contains(validation.mismatch->description, "%i = s32[] ");
}

TEST(Validation, ComparesSideEffects) {
  const std::string text = R"(ENTRY main {
    x = s32[] parameter(0)
    y = s32[] negate(x)
    start = token[] after-all()
    ROOT shown = token[] outfeed(y, start), outfeed_shape=s32[]
  })";
  expect_contains(validate_rewrites(text, {{"y", "x"}}).mismatch.value().description,
                  "value 0 of outfeed was");
  expect_contains(validate_rewrites(text, {{"shown", "start"}}).mismatch.value().description,
                  "values through outfeed was 1 and is now 0");
}

TEST(Validation, CatchesALoopThatNoLongerEnds) {
  const Validation validation = validate_rewrites(R"(
    step { i = s32[] parameter(0)
      one = s32[] constant(1)
      ROOT next = s32[] add(i, one) }
    more { n = s32[] parameter(0)
      three = s32[] constant(3)
      ROOT less = pred[] compare(n, three), direction=LT }
    ENTRY main { zero = s32[] constant(0)
      ROOT loop = s32[] while(zero), condition=more, body=step })",
                                                  {{"next", "i"}});
  ASSERT_TRUE(validation.mismatch);
  expect_contains(validation.mismatch->description, "no longer terminates");
  EXPECT_EQ(validation.mismatch->rewritten.at(0), (Mismatch::Name{"step", "next"}));
}

}  // namespace
}  // namespace hlod::test
