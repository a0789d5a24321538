#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <latch>
#include <random>
#include <set>
#include <thread>

#include "daemon/server/scheduler.h"
#include "daemon/workspace/diagnostics.h"
#include "daemon/workspace/text_diff.h"
#include "protocol/json.h"
#include "protocol/uri.h"
#include "support/unicode.h"
#include "tests/support/rounds.h"

namespace hlod {
namespace {

constexpr std::array<std::string_view, 12> kPieces = {
    "HloModule m\nENTRY e {\n  p = f32[] parameter(0)\n  ROOT n = f32[] negate(p)\n}\n",
    "  extra = f32[2] negate(p)\n",
    "// -----\n",
    "\n// -----",
    "// only a comment here\n",
    "-",
    "//",
    "\n",
    "\r",
    "\r\n",
    "}",
    ""};

TextEdit random_edit(const std::string& text, std::mt19937& random) {
  const size_t begin = random() % (text.size() + 1);
  const size_t longest = std::min<size_t>(text.size() - begin, random() % 4 == 0 ? 100 : 2);
  return {{begin, begin + random() % (longest + 1)},
          std::string(kPieces[random() % kPieces.size()])};
}

void apply_to(std::string& text, const TextEdit& edit) {
  text.replace(edit.span.begin, edit.span.end - edit.span.begin, edit.text);
}

TEST(HloFile, EqualsAFreshOneAfterEachEdit) {
  for (int seed = 0; seed < test::rounds(100); ++seed) {
    std::mt19937 random(seed);
    std::string text(kPieces[0]);
    if (seed % 2 == 0) text += std::string(kPieces[2]) + text;
    HloFile file(text);
    for (int step = 0; step < 40; ++step) {
      const TextEdit edit = random_edit(text, random);
      apply_to(text, edit);
      file.replace(edit.span, edit.text);
      SCOPED_TRACE(testing::PrintToString(text));
      HloFile fresh(text);
      ASSERT_EQ(file.text(), text);
      ASSERT_EQ(file.units().size(), fresh.units().size());
      ASSERT_TRUE(diagnostics_of(file) == diagnostics_of(fresh));
      const Document whole(text);
      const size_t offset = random() % (text.size() + 1), line = random() % whole.line_count();
      ASSERT_EQ(file.unit_at(offset).offset(), fresh.unit_at(offset).offset());
      ASSERT_EQ(file.line_count(), whole.line_count());
      ASSERT_TRUE(file.position_of(offset) == whole.position_of(offset));
      ASSERT_EQ(file.line(line), whole.line(line));
      ASSERT_EQ(file.line_start(line), whole.line_start(line));
    }
  }
}

TEST(TextDiff, LeadsFromOneTextToTheOther) {
  std::mt19937 random(1);
  std::string before;
  for (int round = 0; round < 2000; ++round) {
    std::string after = before;
    for (int i = 0; i < 3; ++i) apply_to(after, random_edit(after, random));
    const std::vector<TextEdit> edits = text_diff(before, after);
    for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) apply_to(before, *edit);
    ASSERT_EQ(before, after);
  }
}

TEST(Scheduler, ABlockedQueueHoldsUpOnlyItselfAndWhatWaitsForIt) {
  EventLoop loop;
  Scheduler scheduler(loop, /*synchronous=*/false);
  std::latch released(1);
  std::string order;
  scheduler.post("slow", [&] { released.wait(); });
  scheduler.post("slow", [&] { order += 'b'; });
  scheduler.post_after({"slow", "quick"}, [&] {
    order += 'c';
    scheduler.stop();
  });
  scheduler.post("quick", [&] {
    order += 'a';
    released.count_down();
  });
  EXPECT_TRUE(scheduler.run(std::chrono::minutes(1)));
  EXPECT_EQ(order, "abc");
}

TEST(Scheduler, SlowJobsPastTheLimitWaitForAThread) {
  constexpr int kLimit = 128, kJobs = 200;
  EventLoop loop;
  Scheduler scheduler(loop, /*synchronous=*/false);
  std::latch all_busy(kLimit);
  std::atomic<int> started = 0;
  std::array<std::thread::id, kJobs> threads;
  std::vector<std::string> queues;
  for (int job = 0; job < kJobs; ++job) {
    scheduler.post(queues.emplace_back(std::to_string(job)), [&, job] {
      threads[job] = std::this_thread::get_id();
      if (++started <= kLimit) all_busy.arrive_and_wait();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));  // Time to start one too many.
    });
  }
  scheduler.post_after(queues, [&] { scheduler.stop(); });
  EXPECT_TRUE(scheduler.run(std::chrono::minutes(1)));
  EXPECT_EQ(started, kJobs);
  EXPECT_EQ(std::set(threads.begin(), threads.end()).size(), size_t{kLimit});
}

TEST(Json, SurvivesARoundTrip) {
  const std::string text = R"({"b":[1,-2.5,true,null,{}],"a":"\"\\\n\u0001é"})";
  EXPECT_EQ(Json::parse(text).dump(), text);
  EXPECT_EQ(Json("a\xFF").dump(), "\"a\xEF\xBF\xBD\"");
}

TEST(Unicode, CountsUtf16AndRefusesWhatIsNotUtf8) {
  EXPECT_EQ(utf16_size("aé😀\xFF"), 5U);
  EXPECT_EQ(utf16_prefix("aé😀b", 3), 3U);  // Half of a pair is none of it.
  EXPECT_EQ(utf16_prefix("aé😀b", 4), 7U);
  for (const char* bad : {"\x80", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
    EXPECT_FALSE(is_utf8(bad));
  }
}

TEST(Unicode, EscapesOnlyWhatATerminalObeys) {
  EXPECT_EQ(printable("é\t😀\r\n\xE9"), "é\t😀\r\n\xE9");
  EXPECT_EQ(printable("\x1B[0m\r\x7F\xC2\x9B \x9B"), R"(\x1b[0m\x0d\x7f\x9b \x9b)");
  EXPECT_EQ(Json("\x7F\xC2\x9B\xC2\xA0").dump(), "\"\\u007f\\u009b\xC2\xA0\"");
}

TEST(Uri, NamesOnlyLocalFiles) {
  EXPECT_EQ(path_of_uri(file_uri("/a b/é%.hlo")), "/a b/é%.hlo");
  EXPECT_EQ(path_of_uri("file://localhost/a%2"), "/a%2");
  for (const char* other : {"untitled:1", "file://host/a", "file:///a%00b"}) {
    EXPECT_EQ(path_of_uri(other), std::nullopt);
  }
}

}  // namespace
}  // namespace hlod
