// Validation of modules that are too large to run, or that call unknown code.
#include <gtest/gtest.h>

#include "tests/unit/ir/eval/rewrites.h"

namespace hlod::test {
namespace {

// `old`, `right` and `wrong` are among the instructions. Unknown code keeps the module from
// running.
std::string around(const std::string& instructions) {
  return R"(
    sum { a = f32[] parameter(0)
      b = f32[] parameter(1)
      ROOT c = f32[] add(a, b) }
    ENTRY main {
      zero = f32[] constant(0)
      )" +
         instructions + R"(
      ROOT out = f32[] custom-call(old), custom_call_target="k"
    })";
}

void expect_told_apart_when_shrunk(const std::string& instructions) {
  SCOPED_TRACE(instructions);
  const Validation right = validate_rewrites(around(instructions), {{"old", "right"}});
  EXPECT_FALSE(right.mismatch);
  EXPECT_EQ(right.unchecked, std::vector<std::string>{});
  EXPECT_EQ(right.shrunk_regions, 1);
  // Where the sizes could matter, a difference that cannot be confirmed at full size is unchecked.
  const Validation wrong = validate_rewrites(around(instructions), {{"old", "wrong"}});
  ASSERT_TRUE(wrong.mismatch || wrong.unchecked.size() == 1);
  expect_contains(wrong.mismatch ? wrong.mismatch->description : wrong.unchecked[0], "and is now");
}

TEST(Regions, ShrinkProductsAndTransposes) {
  expect_told_apart_when_shrunk(R"(
    x = f32[50021,50021] parameter(0)
    y = f32[50021,50021] parameter(1)
    right = f32[50021,50021] dot(x, y), lhs_contracting_dims={0}, rhs_contracting_dims={0}
    wrong = f32[50021,50021] dot(x, y), lhs_contracting_dims={1}, rhs_contracting_dims={0}
    t = f32[50021,50021] transpose(x), dimensions={1,0}
    old = f32[50021,50021] dot(t, y), lhs_contracting_dims={1}, rhs_contracting_dims={0})");
}

TEST(Regions, ShrinkSlicesThatAreOffByOne) {
  expect_told_apart_when_shrunk(R"(
    x = f32[8192,1000000] parameter(0)
    right = f32[4095,1000000] slice(x), slice={[1:4096], [0:1000000]}
    wrong = f32[4095,1000000] slice(x), slice={[0:4095], [0:1000000]}
    padded = f32[8194,1000000] pad(x, zero), padding=2_0x0_0
    old = f32[4095,1000000] slice(padded), slice={[3:4098], [0:1000000]})");
}

TEST(Regions, ShrinkBothSidesOfAReshape) {
  expect_told_apart_when_shrunk(R"(
    x = f32[8192,32,128,1024] parameter(0)
    half = f32[8192,16,128,1024] slice(x), slice={[0:8192], [16:32], [0:128], [0:1024]}
    right = f32[8192,2048,1024] reshape(half)
    other = f32[8192,32,64,1024] slice(x), slice={[0:8192], [0:32], [64:128], [0:1024]}
    wrong = f32[8192,2048,1024] reshape(other)
    flat = f32[8192,4096,1024] reshape(x)
    old = f32[8192,2048,1024] slice(flat), slice={[0:8192], [2048:4096], [0:1024]})");
}

TEST(Regions, ShrinkConstantIndicesAndWindows) {
  expect_told_apart_when_shrunk(R"(
    x = f32[4000000000] parameter(0)
    right = f32[1000000000] slice(x), slice={[2000000000:3000000000]}
    wrong = f32[1000000000] slice(x), slice={[3000000000:4000000000]}
    i = s64[] constant(2000000000)
    old = f32[1000000000] dynamic-slice(x, i), dynamic_slice_sizes={1000000000})");
  expect_told_apart_when_shrunk(R"(
    x = f32[1000000000] parameter(0)
    padded = f32[1000000002] pad(x, zero), padding=1_1
    right = f32[1000000000] reduce-window(x, zero), window={size=3 pad=1_1}, to_apply=sum
    wrong = f32[1000000000] reduce-window(x, zero), window={size=3 pad=2_0}, to_apply=sum
    old = f32[1000000000] reduce-window(padded, zero), window={size=3}, to_apply=sum)");
}

TEST(Regions, ShrinkGathers) {
  expect_told_apart_when_shrunk(R"(
    table = f32[128256,65536] parameter(0)
    i = s32[8192,1] parameter(1)
    wrong = f32[8192,65536] gather(table, i), offset_dims={1}, collapsed_slice_dims={0},
      start_index_map={0}, index_vector_dim=1, slice_sizes={1,65536}
    right = f32[8192,65536] negate(wrong)
    negated = f32[128256,65536] negate(table)
    old = f32[8192,65536] gather(negated, i), offset_dims={1}, collapsed_slice_dims={0},
      start_index_map={0}, index_vector_dim=1, slice_sizes={1,65536})");
}

TEST(Regions, ConfirmAtFullSizeWhatDependsOnTheSizes) {
  const auto count = [](const std::string& n, const char* replacement) {
    return validate_rewrites(
        around("right = f32[] constant(" + n + ")\n wrong = f32[] constant(7)\n" +
               "one = f32[] constant(1)\n ones = f32[" + n + "] broadcast(one), dimensions={}\n" +
               "old = f32[] reduce(ones, zero), dimensions={0}, to_apply=sum"),
        {{"old", replacement}});
  };
  const Validation right = count("2048", "right");
  EXPECT_FALSE(right.mismatch);
  EXPECT_EQ(right.regions, 1);
  expect_contains(count("2048", "wrong").mismatch.value().description, "was 2048 and is now 7");
  const Validation vast = count("4000000000", "right");
  EXPECT_FALSE(vast.mismatch);
  expect_contains(vast.unchecked.at(0), "at full size");
}

TEST(Regions, AcceptOperandsThatAreSwappedInPlaceOnlyIfTheyCommute) {
  for (const std::string opcode : {"add", "subtract"}) {
    const auto document = verified(around(R"(x = f32[4] parameter(0)
      y = f32[4] custom-call(x), custom_call_target="k"
      old = f32[4] )" + opcode + "(x, y)"));
    Module& module = document->module();
    const Transaction transaction(module);
    const InstructionId id = module.find_all("old").at(0);
    Instruction swapped = module[id];
    std::swap(swapped.operands[0], swapped.operands[1]);
    module.update(id, swapped);
    const Validation validation = validate(module, transaction);
    EXPECT_EQ(validation.mismatch.has_value(), opcode == "subtract");
    EXPECT_TRUE(validation.unchecked.empty());
  }
}

// `hoisted` and `doubled` are equal only because of what the loop is given.
constexpr const char* kLoop = R"(
  step { state = (s32[], f32[9000,9000], f32[9000,9000], f32[9000,9000]) parameter(0)
    i = s32[] get-tuple-element(state), index=0
    value = f32[9000,9000] get-tuple-element(state), index=1
    weights = f32[9000,9000] get-tuple-element(state), index=2
    hoisted = f32[9000,9000] get-tuple-element(state), index=3
    doubled = f32[9000,9000] add(weights, weights)
    next = f32[9000,9000] custom-call(value, doubled), custom_call_target="layer"
    start = token[] after-all()
    first = token[] outfeed(i, start), outfeed_shape=s32[]
    second = token[] outfeed(value, first), outfeed_shape=f32[9000,9000]
    one = s32[] constant(1)
    j = s32[] add(i, one)
    ROOT result = (s32[], f32[9000,9000], f32[9000,9000], f32[9000,9000]) tuple(j, next, weights, hoisted) }
  more { s = (s32[], f32[9000,9000], f32[9000,9000], f32[9000,9000]) parameter(0)
    n = s32[] get-tuple-element(s), index=0
    limit = s32[] constant(80)
    ROOT less = pred[] compare(n, limit), direction=LT }
  ENTRY main { x = f32[9000,9000] parameter(0)
    w = f32[9000,9000] parameter(1)
    twice = f32[9000,9000] add(w, w)
    zero = s32[] constant(0)
    initial = (s32[], f32[9000,9000], f32[9000,9000], f32[9000,9000]) tuple(zero, x, w, twice)
    ROOT loop = (s32[], f32[9000,9000], f32[9000,9000], f32[9000,9000]) while(initial), condition=more, body=step })";

TEST(Regions, KnowWhatALoopOnlyPassesOn) {
  const Validation hoisting = validate_rewrites(kLoop, {{"doubled", "hoisted"}});
  EXPECT_FALSE(hoisting.mismatch);
  EXPECT_TRUE(hoisting.unchecked.empty());
  EXPECT_EQ(hoisting.regions, 0);
  for (const char* other : {"weights", "value"})
    expect_contains(validate_rewrites(kLoop, {{"doubled", other}}).mismatch.value().description,
                    "and is now");
}

TEST(Regions, CompareSideEffectsAndTheirOrder) {
  expect_contains(validate_rewrites(kLoop, {{"second", "first"}}).mismatch.value().description,
                  "the side effect of %second in %step is gone");
  const auto document = verified(kLoop);
  Module& module = document->module();
  const Transaction transaction(module);
  module.set_operand(module.find_all("second").at(0), 1, module.find_all("start").at(0));
  expect_contains(validate(module, transaction).mismatch.value().description,
                  "what waited for the token %first");
}

TEST(Regions, TellElidedConstantsApart) {
  const std::string text = around(R"(other = f32[100] constant({...})
    elided = f32[100] constant({...})
    old = f32[100] add(other, elided))");
  EXPECT_FALSE(validate_rewrites(text, {{"elided", "other"}}).unchecked.empty());
}

}  // namespace
}  // namespace hlod::test
