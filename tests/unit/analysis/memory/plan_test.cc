// Memory spaces, padding, trip counts, and the copies that they weigh.
#include "analysis/memory/plan.h"

#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/memory/copies.h"
#include "analysis/memory/padding.h"
#include "analysis/memory/shared_outputs.h"
#include "analysis/memory/trip_count.h"
#include "tests/unit/ir/eval/helpers.h"

namespace hlod::test {
namespace {

TEST(MemoryProfile, TheHostsMemoryIsCountedApart) {
  const auto document = verified(R"(ENTRY e {
  x = f32[256] parameter(0)
  parked = f32[16,256]{1,0:S(5)} custom-call(x), custom_call_target="park"
  ROOT back = f32[256] custom-call(parked), custom_call_target="fetch"
})");
  const MemoryProfile profile = profile_of(plan_memory(Analyses(document->module())));
  EXPECT_EQ(profile.peak_bytes, 2048);
  EXPECT_EQ(profile.total_bytes, 2048);
  EXPECT_EQ(profile.at_peak.size(), 2);
  ASSERT_EQ(profile.spaces.size(), 2);
  EXPECT_EQ(profile.spaces[0].peak_bytes, 2048);
  EXPECT_TRUE(profile.spaces[1].is_host);
  EXPECT_EQ(profile.spaces[1].peak_bytes, 16384);
}

TEST(MemoryProfile, PaddingNamesTheDimensionThatCausesIt) {
  const auto document = verified(R"(ENTRY e {
  ids = s32[1024,6,4]{2,1,0:T(8,128)} iota(), iota_dimension=0
  ROOT use = f32[128]{0:T(128)} custom-call(ids), custom_call_target="consume"
})");
  const Module& module = document->module();
  const std::vector<Padding> padded =
      padding_at_peak(module, profile_of(plan_memory(Analyses(module))));
  ASSERT_EQ(padded.size(), 1);
  EXPECT_EQ(padded[0].bytes, 1024 * 8 * 128 * 4);
  EXPECT_EQ(padded[0].data_bytes, 1024 * 6 * 4 * 4);
  EXPECT_EQ(std::tuple(padded[0].dimension, padded[0].size, padded[0].padded_size),
            std::tuple(2, 4, 128));
}

// The body swaps two arrays, and counts in steps of two up to 127.
std::string counting_loop(const char* type, const char* start, const char* attributes = "") {
  return absl::StrReplaceAll(
      R"(body {
  s = (T[], f32[4], f32[4]) parameter(0)
  i = T[] get-tuple-element(s), index=0
  x = f32[4] get-tuple-element(s), index=1
  y = f32[4] get-tuple-element(s), index=2
  two = T[] constant(2)
  j = T[] add(i, two)
  r = (T[], f32[4], f32[4]) tuple(j, y, x)
}
test {
  c = (T[], f32[4], f32[4]) parameter(0)
  k = T[] get-tuple-element(c), index=0
  n = T[] constant(127)
  less = pred[] compare(k, n), direction=LT
}
main {
  first = T[] START
  a = f32[4] iota(), iota_dimension=0
  b = f32[4] negate(a)
  t = (T[], f32[4], f32[4]) tuple(first, a, b)
  loop = (T[], f32[4], f32[4]) while(t), condition=test, body=body MORE
})",
      {{"T[", type + std::string("[")}, {"START", start}, {"MORE", attributes}});
}

std::optional<int64_t> trips_of(const std::string& text) {
  const auto document = verified(text);
  return trip_count(document->module(), document->module()[document->module().entry()].root);
}

TEST(TripCount, ComesFromXlasNoteOrFromACounterThatDoesNotWrap) {
  const auto noted = [](const std::string& config) {
    return trips_of(counting_loop("s32", "parameter(0)", (", backend_config=" + config).c_str()));
  };
  EXPECT_EQ(noted(R"({"known_trip_count":{"n":"12"}})"), 12);
  EXPECT_EQ(noted(R"("{\"known_trip_count\": {\"x1\": 3, \"n\": 12}}")"), 12);
  EXPECT_EQ(noted(R"({"known_trip_count":{},"other":"7"})"), 0);
  EXPECT_EQ(noted(R"({"known_trip_count":null,"other":"7"})"), std::nullopt);
  EXPECT_EQ(noted(R"({"unknown_trip_count":{"n":"12"}})"), std::nullopt);
  EXPECT_EQ(noted(R"({"known_trip_count":{"n":"-1"}})"), std::nullopt);
  EXPECT_EQ(noted(R"("known_trip_count 5")"), std::nullopt);
  EXPECT_EQ(trips_of(counting_loop("s32", "constant(0)")), 64);
  EXPECT_EQ(trips_of(counting_loop("s8", "constant(1)")), 63);
  EXPECT_EQ(trips_of(counting_loop("s8", "constant(0)")), std::nullopt);
}

TEST(Copies, TellAnUnknownTripCountFromAnAssumedOne) {
  const auto document = verified(counting_loop("s32", "parameter(0)"));
  const Analyses analyses(document->module());
  const Copy unknown = find_copies(analyses).front();
  EXPECT_FALSE(unknown.executions_known);
  EXPECT_EQ(document->module()[unknown.unknown_loop].name.str(), "loop");
  const Copy assumed = find_copies(analyses, 10).front();
  EXPECT_TRUE(assumed.executions_known);
  EXPECT_EQ(assumed.executions, 10);
}

std::string reasons_in(const std::string& text) {
  const auto document = verified(text);
  std::string reasons;
  for (const Copy& copy : find_copies(Analyses(document->module()))) {
    reasons.append(name_of(copy.reason)) += ' ';
  }
  return reasons;
}

TEST(Copies, InAFusionCountOnlyIfTheyWriteAnOutputOrChangeALayout) {
  EXPECT_EQ(reasons_in(R"(f {
  z = f32[8] iota(), iota_dimension=0
  passing = f32[8] copy(z)
  one = f32[8] negate(passing)
  two = f32[8] copy(one)
  t = (f32[8], f32[8]) tuple(one, two)
}
main {
  r = (f32[8], f32[8]) fusion(), kind=kLoop, calls=f
})"),
            "fusion-output ");
}

TEST(Copies, AnAsynchronousOneHasAReasonLikeAnyOther) {
  EXPECT_EQ(reasons_in(R"(main {
  x = f32[8] parameter(0)
  start = (f32[8], f32[8], u32[]) copy-start(x)
  done = f32[8] copy-done(start)
})"),
            "parameter-not-donated ");
}

TEST(Copies, AnAllReduceWorksInPlaceUnlessItsBackendHasAddedACopy) {
  const std::string text = R"(HloModule m, is_scheduled=true, input_output_alias={ {}: (0, {}) }
plus {
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  c = f32[] add(a, b)
}
main {
  w = f32[8] parameter(0)
  s = f32[8] all-reduce(w), to_apply=plus
)";
  EXPECT_EQ(reasons_in(text + "}"), "");
  EXPECT_EQ(reasons_in(text + "r = f32[8] copy(s)\n}"), "output-overwrites-parameter ");
}

TEST(SharedOutputs, AreFoundAndFollowEditsOfTheFusedComputation) {
  Document document(R"(HloModule m, is_scheduled=true
both {
  p = f32[8] parameter(0)
  u = f32[2] parameter(1)
  i = s32[] constant(1)
  left = f32[8] dynamic-update-slice(p, u, i)
  right = f32[8] dynamic-update-slice(p, u,  i)
  pair = (f32[8], f32[8]) tuple(left, right)
}
main {
  a = f32[8] iota(), iota_dimension=0
  v = f32[2] parameter(0)
  f = (f32[8], f32[8]) fusion(a, v), kind=kLoop, calls=both
})");
  Analyses analyses(document.module());
  SharedOutputChecker checker(document.module());
  const auto faults = [&] {
    analyses.update();
    return checker.faults([&]() -> const Analyses& { return analyses; });
  };
  ASSERT_EQ(faults().size(), 1);
  expect_contains(faults()[0].message, "f{0} and f{1} share a buffer");
  replace_first(document, "(p, u,  i)", "(left, u, i)");
  EXPECT_TRUE(faults().empty());
  replace_first(document, "(left, u, i)", "(p, u, i)");
  EXPECT_EQ(faults().size(), 1);
}

}  // namespace
}  // namespace hlod::test
