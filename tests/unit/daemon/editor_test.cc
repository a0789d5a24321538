#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <utility>

#include "daemon/lsp/outline_entries.h"
#include "daemon/workspace/replica.h"
#include "tests/support/rounds.h"

namespace hlod {
namespace {

std::string many_computations(int count) {
  std::string text = "HloModule m\n";
  for (int i = 0; i < count; ++i) {
    text += "%c" + std::to_string(i) + " {\n  ROOT %p = f32[] parameter(0)\n}\n";
  }
  return text;
}

// A buffer whose outline is kept under edits.
struct Outlined {
  explicit Outlined(std::string text)
      : buffer("file:///m.hlo", OpenDocument::kEditor, FileContent{std::move(text)}, 1) {}

  std::string outline(OutlineEntries& entries) {
    const View view(buffer, *buffer.file().units().front(), Encoding::kUtf16);
    std::string text;
    const auto add = [&](Symbol symbol) {
      const OutlineEntry* entry = entries.next(view, symbol, history);
      if (entry == nullptr) return;
      absl::StrAppend(&text, "\n", entry->name, entry->detail);
      for (const LineColumn at : {entry->start, entry->name_start, entry->name_end, entry->end}) {
        absl::StrAppend(&text, " ", at.line, ":", at.column);
      }
    };
    entries.begin();
    for (const ComputationId computation : module().computations()) {
      add({.computation = computation});
      for (const InstructionId id : module().instructions(computation)) add({id});
    }
    return text;
  }

  void edit(Span span, const std::string& text) {
    const Json change = Json::Object{
        {"range", Positions(buffer.file(), Encoding::kUtf16).range(span)}, {"text", text}};
    const Json changes = Json::Array(1, change);
    const AppliedEdits made =
        apply_changes(buffer.file(), Field(changes), Encoding::kUtf16, BadRange::kClamp);
    for (const LineEdit& lines : made.lines) history.add(lines);
  }

  // Checks the outline against a fresh one, and says how many entries it made.
  uint64_t work_of_outline() {
    const uint64_t before = kept.work();
    OutlineEntries fresh(module());
    EXPECT_EQ(outline(kept), outline(fresh)) << buffer.file().text();
    return kept.work() - before;
  }

  const Module& module() { return buffer.file().units().front()->module(); }

  OpenDocument buffer;
  LineHistory history;
  OutlineEntries kept{module()};
};

TEST(OutlineEntries, AreMadeAgainOnlyNearAnEdit) {
  Outlined outlined(many_computations(200));
  EXPECT_EQ(outlined.work_of_outline(), 400U);
  EXPECT_EQ(outlined.work_of_outline(), 0U);
  for (const char* added : {"\n\n", "  %k = f32[] constant(0)\n", "  "}) {
    const size_t at = outlined.buffer.file().line_start(29);
    outlined.edit({at, at}, added);
    EXPECT_LE(outlined.work_of_outline(), 6U);
  }
}

TEST(OutlineEntries, EqualFreshOnesAfterRandomEdits) {
  constexpr auto kInserted =
      std::to_array<const char*>({"", "\n", "\r", "}", "{\n", " ", "x", "ENTRY ", "ROOT\n", "/*",
                                  "*/", "\"", "(", "//", "%c1 {\n", "  %k = f32[] constant(0)\n",
                                  "\n, sharding={replicated}", ", execution_thread=\"t\""});
  for (int seed = 0; seed < test::rounds(40) && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    Outlined outlined(many_computations(8));
    for (int step = 0; step < 30 && !HasFailure(); ++step) {
      const size_t size = outlined.buffer.file().size(), at = random() % (size + 1);
      const size_t removed = random() % 2 == 0 ? 0 : random() % 12;
      outlined.edit({at, std::min(size, at + removed)}, kInserted[random() % kInserted.size()]);
      if (random() % 2 == 0) outlined.work_of_outline();
    }
  }
}

TEST(Replica, ParsesOnlyTheEditsUntilItsLogOverflows) {
  OpenDocument buffer("file:///m.hlo", OpenDocument::kEditor, FileContent{many_computations(200)},
                      1);
  Replica& replica = *Replica::of(buffer);
  ASSERT_TRUE(replica.needs_text());
  HloFile& file = replica.apply(replica.take_update(buffer, buffer.file().text())).file();
  const uint64_t before = file.work().statements_parsed;

  const TextEdit edit{{12, 12}, "// new\n"};
  buffer.apply({edit});
  replica.log({edit});
  ASSERT_FALSE(replica.needs_text());
  EXPECT_EQ(replica.apply(replica.take_update(buffer, {})).version(), 2);
  EXPECT_EQ(file.text(), buffer.file().text());
  EXPECT_LT(file.work().statements_parsed - before, 5U);

  replica.log({{{0, 0}, std::string(size_t{17} << 20, ' ')}});
  EXPECT_TRUE(replica.needs_text());
}

}  // namespace
}  // namespace hlod
