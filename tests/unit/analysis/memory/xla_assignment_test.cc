#include "analysis/memory/xla_assignment.h"

#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/unit/ir/eval/helpers.h"

namespace hlod::test {
namespace {

struct Dump {
  MemoryPlan plan() const {
    const auto document = verified(module);
    return plan_from_assignment(Analyses(document->module()),
                                parse_xla_assignment(assignment, live_ranges));
  }
  int64_t peak() const { return profile_of(plan()).peak_bytes; }

  std::string module, assignment, live_ranges;
};

Dump three_branches() {
  return {sample("assignments/three_branches.txt"),
          sample("assignments/three_branches-buffer-assignment.txt"),
          sample("assignments/three_branches-live-range.txt")};
}

constexpr int64_t kThreeBranchesPeak = 3145772;

TEST(XlaAssignment, LiveRangesMayStandApartOrInTheSameFile) {
  const MemoryProfile profile = profile_of(three_branches().plan());
  EXPECT_EQ(profile.temporary_bytes, 1048964);
  EXPECT_EQ(profile.peak_bytes, kThreeBranchesPeak);
  const Dump older{sample("dumps/stencil.cpu_after_optimizations.txt"),
                   sample("dumps/stencil.cpu_after_optimizations-buffer-assignment.txt")};
  EXPECT_EQ(profile_of(older.plan()).temporary_bytes, 4210820);
  EXPECT_EQ(older.peak(), 12607600);
}

TEST(XlaAssignment, GivenLiveRangesAreUsed) {
  Dump dump = three_branches();
  const size_t end = dump.live_ranges.find("  Live ranges at");
  dump.live_ranges.replace(end, std::string::npos, "  No peak can be given for this module.\n");
  const BufferAssignment parsed = parse_xla_assignment(dump.assignment, dump.live_ranges);
  EXPECT_EQ(parsed.sequence.size(), dump.plan().steps.size());
  EXPECT_FALSE(parsed.live_ranges.empty());

  BufferAssignment stretched = parsed;
  for (BufferAssignment::LiveRange& range : stretched.live_ranges) range.end = 1000;
  const auto document = verified(dump.module);
  EXPECT_GT(profile_of(plan_from_assignment(Analyses(document->module()), stretched)).peak_bytes,
            kThreeBranchesPeak);
}

TEST(XlaAssignment, MissingLiveRangesAreWorkedOut) {
  Dump dump = three_branches();
  const std::string whole = dump.live_ranges;
  for (size_t size = 0; size < whole.find("  Live ranges at"); size += 97) {
    dump.live_ranges = whole.substr(0, size);
    EXPECT_EQ(dump.peak(), kThreeBranchesPeak) << size;
  }
  dump.live_ranges = "HloLiveRange not available";
  EXPECT_EQ(dump.peak(), kThreeBranchesPeak);
}

Dump small_dump() {
  return {R"(HloModule m, is_scheduled=true
ENTRY e {
  v = f32[100] parameter(0)
  a = f32[100] negate(v)
  small = f32[1] slice(a), slice={[0:1]}
  b = f32[100] sine(v)
  ROOT r = f32[101] concatenate(b, small), dimensions={0}
})",
          R"(BufferAssignment:
allocation 0: size 400, parameter 0, shape |f32[100]| at ShapeIndex {}:
 value: <0 v @0> (size=400,offset=0): f32[100]{0}
allocation 1: size 4, thread-local:
allocation 2: size 404, output shape is |f32[101]|, maybe-live-out:
 value: <4 r @0> (size=404,offset=0): f32[101]{0}
 reused by buffers of a different color:
  value: <1 a @1> (color=1)
allocation 3: size 452, preallocated-temp:
 value: <1 a @0> (size=400,offset=0): f32[100]{0}
 value: <2 small @0> (size=4,offset=448): f32[1]{0}
 value: <3 b @0> (size=400,offset=0): f32[100]{0}
)"};
}

TEST(XlaAssignment, AllocationsKeepTheirNumbersAndMayBeReusedAcrossColors) {
  const MemoryPlan plan = small_dump().plan();
  EXPECT_EQ(plan.allocations.back().number, 3);
  EXPECT_EQ(profile_of(plan).peak_bytes, 400 + 404 + 400 + 4);
}

TEST(XlaAssignment, OneThatIsCutOffAnywhereIsRefused) {
  Dump dump = small_dump();
  const std::string whole = dump.assignment;
  for (size_t size = 0; size < whole.rfind("offset=0)"); size += 3) {
    dump.assignment = whole.substr(0, size);
    EXPECT_THROW(dump.plan(), Error) << size;
  }
}

TEST(XlaAssignment, OneForAnotherModuleIsRefused) {
  const auto expect_refused = [](const char* from, const char* to, std::string_view message) {
    Dump dump = small_dump();
    dump.module = absl::StrReplaceAll(dump.module, {{from, to}});
    expect_error([&] { dump.plan(); }, message);
  };
  expect_refused("[10", "[20", "it gives 'v' 400 bytes, and the module 800");
  expect_refused("[10", "[5", "it gives 'v' 400 bytes, and the module 200");
  expect_refused("small", "tiny", "the module has no instruction 'small'");
  expect_refused("  ROOT", "  c = f32[100] sine(v)\n  ROOT", "it has no place for 'c'");
  expect_refused("true", "true, input_output_alias={ {}: (0, {}) }", "whether 'v' is donated");
  expect_refused("  small = f32[1] slice(a), slice={[0:1]}\n  b = f32[100] sine(v)",
                 "  b = f32[100] sine(v)\n  small = f32[1] slice(a), slice={[0:1]}",
                 "it has 'a' and 'b' in one place");
  Dump reordered = small_dump();
  reordered.live_ranges = "  InstructionSequence:\n 0:v\n 1:b\n 2:a\n 3:small\n 4:r\n";
  expect_error([&] { reordered.plan(); }, "it runs 'b' before 'a'");
}

}  // namespace
}  // namespace hlod::test
