// The blocked kernels against their definitions, at sizes that cross every block's edge.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "tests/unit/ir/eval/helpers.h"

namespace hlod::test {
namespace {

struct Evaluation {
  explicit Evaluation(const std::string& text, Sampling sampling = Sampling::kOrdinary) {
    const auto document = verified(text);
    const Module& module = document->module();
    Random random(1);
    for (const InstructionId id : module.parameters(module.entry()))
      arguments.push_back(sample_value(module[id].shape, sampling, random));
    EvaluationContext context;
    result = evaluate(module, module.entry(), arguments, context);
    steps = context.budget().steps_spent();
  }

  std::vector<Literal> arguments;
  Literal result;
  double steps = 0;
};

TEST(Kernels, ADotSumsTermByTermAndRoundsOnce) {
  for (const char* type : {"f32", "bf16", "f64"}) {
    for (const auto& [rows, terms, columns] : {std::array{197, 5, 19},
                                               {13, 200, 7},
                                               {5, 3, 200},
                                               {270, 9, 1},
                                               {2, 9, 270},
                                               {21, 70, 1}}) {
      const Evaluation dot(absl::StrReplaceAll(R"(ENTRY e { a = T[M,K] parameter(0)
        b = T[K,C] parameter(1)
        ROOT d = T[M,C] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0} })",
                                               {{"T[", std::string(type) + "["},
                                                {"M,", std::to_string(rows) + ","},
                                                {"K", std::to_string(terms)},
                                                {"C]", std::to_string(columns) + "]"}}));
      Literal expected(dot.result.shape());
      for (int i = 0; i < rows * columns; ++i) {
        double sum = 0;
        for (int k = 0; k < terms; ++k)
          sum += dot.arguments[0].real(i / columns * terms + k) *
                 dot.arguments[1].real(k * columns + i % columns);
        expected.set_real(i, sum);
      }
      EXPECT_EQ(hlod::describe_difference(type, expected, dot.result), std::nullopt) << rows;
    }
  }
}

TEST(Kernels, AnFftOfAnyLengthEqualsItsDefinition) {
  for (const int length : {1, 37, 60, 74}) {
    const Evaluation fft(absl::StrReplaceAll(R"(ENTRY e { x = c128[L] parameter(0)
      ROOT y = c128[L] fft(x), fft_type=FFT, fft_length={L} })",
                                             {{"L", std::to_string(length)}}));
    Literal expected(fft.result.shape());
    for (int i = 0; i < length; ++i) {
      std::complex<double> sum;
      for (int k = 0; k < length; ++k)
        sum +=
            fft.arguments[0].complex(k) * std::polar(1.0, -2 * std::numbers::pi * i * k / length);
      expected.set_complex(i, sum);
    }
    EXPECT_EQ(hlod::describe_difference("it", expected, fft.result, 1e-11), std::nullopt) << length;
  }
}

TEST(Kernels, ARealFftIsHalfOfTheComplexOne) {
  for (const int length : {1, 2, 6, 8, 15, 37}) {
    const Evaluation ffts(
        absl::StrReplaceAll(R"(ENTRY e { x = f64[3,$n] parameter(0)
      half = c128[3,$h] fft(x), fft_type=RFFT, fft_length={3,$n}
      z = c128[3,$n] convert(x)
      whole = c128[3,$n] fft(z), fft_type=FFT, fft_length={3,$n}
      cut = c128[3,$h] slice(whole), slice={[0:3], [0:$h]}
      ROOT t = tuple(half, cut) })",
                            {{"$n", absl::StrCat(length)}, {"$h", absl::StrCat(length / 2 + 1)}}));
    EXPECT_EQ(hlod::describe_difference("it", ffts.result.elements()[0], ffts.result.elements()[1],
                                        1e-11),
              std::nullopt)
        << length;
  }
}

TEST(Kernels, ExponentialsOfF32RoundAsThoseOfF64) {
  constexpr int kCount = 1 << 16;
  Literal x(Shape::array(ElementType::kF32, {2, kCount}));
  for (uint32_t i = 0; i < kCount; ++i) {
    x.set_real(i, std::bit_cast<float>(i << 16));  // Both zeros, infinities, NaNs and subnormals.
    x.set_real(kCount + i, 220.0 * i / kCount - 110);
  }
  for (const char* opcode : {"exponential", "logistic", "tanh"}) {
    const auto document = verified(absl::StrReplaceAll(R"(ENTRY e { x = f32[2,65536] parameter(0)
      direct = f32[2,65536] $op(x)
      wide = f64[2,65536] convert(x)
      exact = f64[2,65536] $op(wide)
      rounded = f32[2,65536] convert(exact)
      ROOT t = tuple(direct, rounded) })",
                                                       {{"$op", opcode}}));
    const Literal both = evaluate(document->module(), document->module().entry(), {&x, 1});
    EXPECT_EQ(hlod::describe_difference(opcode, both.elements()[1], both.elements()[0]),
              std::nullopt);
  }
}

constexpr const char* kReducers = R"(
  sum { a = s32[] parameter(0)
    b = s32[] parameter(1)
    ROOT c = s32[] add(a, b) }
  digits { a = s32[] parameter(0)
    b = s32[] parameter(1)
    five = s32[] constant(5)
    shifted = s32[] multiply(a, five)
    ROOT c = s32[] add(shifted, b) }
)";

TEST(Kernels, RunningReductionsTakeLinearWork) {
  constexpr int kLength = 3000;
  for (const bool is_reversed : {false, true}) {
    const Evaluation running(
        std::string(kReducers) + R"(ENTRY e { x = s32[3000] parameter(0)
      zero = s32[] constant(0)
      ROOT y = s32[3000] reduce-window(x, zero), window={size=3000 pad=)" +
        (is_reversed ? "0_2999}, to_apply=sum }" : "2999_0}, to_apply=digits }"));
    uint32_t value = 0;
    for (int n = 0; n < kLength; ++n) {
      const int i = is_reversed ? kLength - 1 - n : n;
      value = value * (is_reversed ? 1 : 5) + running.arguments[0].integer(i);
      ASSERT_EQ(running.result.integer(i), static_cast<int32_t>(value));
    }
    EXPECT_LT(running.steps, 10 * kLength);
  }
}

// Among these are running windows of both directions, exclusive ones, and ones that are cut short.
TEST(Kernels, WindowsOfEveryPaddingEqualTheirDefinition) {
  constexpr int kLength = 4, kLines = 5;
  for (int choice = 0; choice < 2 * 3 * 7 * 7; ++choice) {
    const bool is_sum = choice % 2 == 0;
    const int size = 3 + choice / 2 % 3, low = choice / 6 % 7 - 1, high = choice / 42 - 1;
    const int count = kLength + low + high - size + 1;
    if (count < 1) continue;
    const std::string text =
        absl::StrCat(kReducers, R"(ENTRY e { x = s32[4,5] parameter(0)
      one = s32[] constant(1)
      ROOT y = s32[)",
                     count, ",5] reduce-window(x, one), window={size=", size, "x1 pad=", low, "_",
                     high, "x0_0}, to_apply=", is_sum ? "sum }" : "digits }");
    const Evaluation windows(text, Sampling::kWide);
    for (int i = 0; i < count * kLines; ++i) {
      const int start = i / kLines - low;
      int64_t value = 1;
      for (int k = std::max(start, 0); k < std::min(start + size, kLength); ++k)
        value = value * (is_sum ? 1 : 5) + windows.arguments[0].integer(k * kLines + i % kLines);
      ASSERT_EQ(windows.result.integer(i), value) << text;
    }
  }
}

TEST(Kernels, RunningSumsAndExtremaOfFloatsTakeLinearWork) {
  const std::pair<const char*, float (*)(float, float)> reducers[] = {
      {"add", [](float a, float b) { return a + b; }},
      {"multiply", [](float a, float b) { return a * b; }},
      {"maximum", [](float a, float b) { return std::max(a, b); }},
      {"minimum", [](float a, float b) { return std::min(a, b); }}};
  for (const auto& [opcode, combine] : reducers) {
    const Evaluation running(absl::StrReplaceAll(R"(r { a = f32[] parameter(0)
        b = f32[] parameter(1)
        ROOT c = f32[] $op(a, b) }
      ENTRY e { x = f32[5,2000] parameter(0)
        half = f32[] constant(0.5)
        ROOT y = f32[5,2000] reduce-window(x, half), window={size=1x2000 pad=0_0x1999_0},
          to_apply=r })",
                                                 {{"$op", opcode}}));
    float value = 0;
    for (int i = 0; i < 5 * 2000; ++i) {
      value =
          combine(i % 2000 == 0 ? 0.5F : value, static_cast<float>(running.arguments[0].real(i)));
      ASSERT_EQ(running.result.real(i), value) << opcode;
    }
    EXPECT_LT(running.steps, 3 * 5 * 2000);
  }
}

constexpr const char* kReverseSum = R"(r { a = f32[] parameter(0)
    b = f32[] parameter(1)
    ROOT c = f32[] add(a, b) }
  ENTRY e { x = f32[$n] parameter(0)
    zero = f32[] constant(0)
    padded = f32[$p] pad(x, zero), padding=0_$h
    plain = f32[$n] reduce-window(padded, zero), window={size=$n}, to_apply=r
    running = f32[$n] reduce-window(x, zero), window={size=$n pad=0_$h}, to_apply=r
    ROOT result = f32[$n] copy($root) })";

Evaluation reverse_sum(int length, const char* root) {
  return Evaluation(absl::StrReplaceAll(kReverseSum, {{"$n", absl::StrCat(length)},
                                                      {"$p", absl::StrCat(2 * length - 1)},
                                                      {"$h", absl::StrCat(length - 1)},
                                                      {"$root", root}}));
}

TEST(Kernels, AShortReverseSumRoundsAsItsPaddedFormAndALongOneIsLinear) {
  EXPECT_TRUE(reverse_sum(200, "running").result == reverse_sum(200, "plain").result);
  EXPECT_LT(reverse_sum(20000, "running").steps, 3 * 20000);
}

TEST(Kernels, LongReductionsAndScattersKeepTheirOrder) {
  const Evaluation all(std::string(kReducers) + R"(ENTRY e { x = s32[1100] parameter(0)
    i = s32[1100,1] parameter(1)
    one = s32[] constant(1)
    total = s32[] reduce(x, one), dimensions={0}, to_apply=sum
    number = s32[] reduce(x, one), dimensions={0}, to_apply=digits
    ones = s32[4] broadcast(one), dimensions={}
    bins = s32[4] scatter(ones, i, x), update_window_dims={}, inserted_window_dims={0},
      scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=digits
    ROOT t = (s32[], s32[], s32[4]) tuple(total, number, bins) })");
  std::vector<uint32_t> expected(6, 1), actual;
  for (int k = 0; k < 1100; ++k) {
    const auto x = static_cast<uint32_t>(all.arguments[0].integer(k));
    expected[0] += x;
    for (const int64_t i : {int64_t{1}, 2 + all.arguments[1].integer(k)})
      expected[i] = expected[i] * 5 + x;
  }
  for (const Literal* array : arrays_of(all.result)) {
    for (int64_t i = 0; i < array->shape().element_count(); ++i)
      actual.push_back(array->integer(i));
  }
  EXPECT_EQ(actual, expected);
}

// The negation hides the key, so the second sort calls its comparator for each pair.
TEST(Kernels, SortingByKeysEqualsSortingByTheComparator) {
  for (const Sampling sampling : {Sampling::kWide, Sampling::kZeros, Sampling::kSpecial}) {
    const Evaluation sorts(R"(
      keyed { a = f32[] parameter(0)
        b = f32[] parameter(1)
        x = f32[] floor(a)
        y = f32[] floor(b)
        ROOT c = pred[] compare(y, x), direction=LT }
      hidden { a = f32[] parameter(0)
        b = f32[] parameter(1)
        c = pred[] call(a, b), to_apply=keyed
        n = pred[] not(c)
        ROOT d = pred[] not(n) }
      ENTRY e { x = f32[150,2] parameter(0)
        fast = f32[150,2] sort(x), dimensions={0}, to_apply=keyed
        slow = f32[150,2] sort(x), dimensions={0}, to_apply=hidden
        ROOT t = (f32[150,2], f32[150,2]) tuple(fast, slow) })",
                           sampling);
    EXPECT_TRUE(sorts.result.elements()[0] == sorts.result.elements()[1]);
  }
}

// As lax.scan is lowered: the update is in a call, and the state is read after it.
TEST(Kernels, TenTimesTheStepsOfAScanTakeTenTimesTheWork) {
  const auto steps = [](int length) {
    return Evaluation(absl::StrReplaceAll(R"(
      store { ys = f32[$n,8] parameter(0)
        y = f32[1,8] parameter(1)
        i = s32[] parameter(2)
        ROOT updated = f32[$n,8] dynamic-update-slice(ys, y, i, i) }
      step { state = (s32[], f32[$n,8], f32[$n,8]) parameter(0)
        i = s32[] get-tuple-element(state), index=0
        xs = f32[$n,8] get-tuple-element(state), index=1
        ys = f32[$n,8] get-tuple-element(state), index=2
        x = f32[1,8] dynamic-slice(xs, i, i), dynamic_slice_sizes={1,8}
        y = f32[1,8] tanh(x)
        stored = f32[$n,8] call(ys, y, i), to_apply=store
        one = s32[] constant(1)
        j = s32[] add(i, one)
        same = f32[$n,8] get-tuple-element(state), index=1
        ROOT next = tuple(j, same, stored) }
      more { state = (s32[], f32[$n,8], f32[$n,8]) parameter(0)
        i = s32[] get-tuple-element(state), index=0
        n = s32[] constant($n)
        ROOT less = pred[] compare(i, n), direction=LT }
      ENTRY e { xs = f32[$n,8] parameter(0)
        zero = s32[] constant(0)
        start = tuple(zero, xs, xs)
        ROOT end = (s32[], f32[$n,8], f32[$n,8]) while(start), condition=more, body=step })",
                                          {{"$n", absl::StrCat(length)}}))
        .steps;
  };
  EXPECT_LT(steps(1000), 10.5 * steps(100));
}

TEST(Kernels, AnArrayThatIsReusedKeepsNothingOfItsPast) {
  const Evaluation padded(R"(ENTRY e { x = s32[200,100] parameter(0)
    dead = s32[200,100] not(x)
    corner = s32[1,1] slice(dead), slice={[0:1], [0:1]}
    zero = s32[] constant(0)
    ROOT y = s32[200,100] pad(corner, zero), padding=0_199x0_99 })");
  Literal expected(padded.result.shape());
  expected.set_integer(0, ~padded.arguments[0].integer(0));
  EXPECT_TRUE(padded.result == expected);
}

TEST(Kernels, ALoopUpdatesItsStateInPlace) {
  const Evaluation loop(R"(
    step { state = (s32[500,40], s32[]) parameter(0)
      rows = s32[500,40] get-tuple-element(state), index=0
      i = s32[] get-tuple-element(state), index=1
      row = s32[1,40] broadcast(i), dimensions={}
      filled = s32[500,40] dynamic-update-slice(rows, row, i, i)
      again = s32[] get-tuple-element(state), index=1
      one = s32[] constant(1)
      j = s32[] add(again, one)
      ROOT next = (s32[500,40], s32[]) tuple(filled, j) }
    more { state = (s32[500,40], s32[]) parameter(0)
      i = s32[] get-tuple-element(state), index=1
      n = s32[] constant(500)
      ROOT less = pred[] compare(i, n), direction=LT }
    ENTRY e { zero = s32[] constant(0)
      zeros = s32[500,40] broadcast(zero), dimensions={}
      start = (s32[500,40], s32[]) tuple(zeros, zero)
      end = (s32[500,40], s32[]) while(start), condition=more, body=step
      rows = s32[500,40] get-tuple-element(end), index=0
      ROOT changes = s32[500,40] subtract(rows, zeros) })");
  EXPECT_EQ(loop.result.integer(499 * 40), 499);
  EXPECT_LT(loop.steps, 20 * 500 * 40);
}

}  // namespace
}  // namespace hlod::test
