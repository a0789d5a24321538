#include <gtest/gtest.h>

#include <string>

#include "daemon/lsp/outline_entries.h"
#include "daemon/workspace/replica.h"
#include "tests/support/documents.h"

namespace hlod {
namespace {

std::string many_computations(int count) {
  std::string text = "HloModule m\n";
  for (int i = 0; i < count; ++i) {
    text += "%c" + std::to_string(i) + " {\n  ROOT %p = f32[] parameter(0)\n}\n";
  }
  return text;
}

std::string outline_of(const Document& document, OutlineEntries& entries) {
  std::string text;
  const auto add = [&](Symbol symbol, Span extent) {
    const OutlineEntries::Entry& entry = entries.of(symbol, extent);
    text += entry.name + " " + entry.detail + " " + std::to_string(entry.name_offset) + "\n";
  };
  for (const ComputationId computation : document.module().computations()) {
    add({.computation = computation}, document.span_of(computation).value());
    for (const InstructionId id : document.module().instructions(computation)) {
      add({id}, document.span_of(id).value());
    }
  }
  return text;
}

TEST(OutlineEntries, AreMadeAgainOnlyWhereAnEditChangedThem) {
  Document document(many_computations(200));
  OutlineEntries entries(document);
  outline_of(document, entries);
  const auto work_after = [&](const char* old_text, const char* new_text) {
    const uint64_t before = entries.work();
    test::replace_first(document, old_text, new_text);
    OutlineEntries fresh(document);
    EXPECT_EQ(outline_of(document, entries), outline_of(document, fresh));
    return entries.work() - before;
  };
  EXPECT_EQ(work_after("%c0 {", "\n\n%c0 {"), 0U);
  EXPECT_EQ(work_after("%c7 {", "%seven {"), 1U);
  EXPECT_EQ(work_after("%c8 {", "ENTRY %c8 {"), 1U);
  EXPECT_EQ(work_after("f32[]", "s8[2]"), 1U);
  EXPECT_EQ(work_after("%c9 {\n", "%c9 {\n  %k = f32[] constant(0)\n"), 2U);
}

TEST(Replica, ParsesOnlyTheEditsUntilItsLogOverflows) {
  OpenDocument buffer("file:///m.hlo", OpenDocument::kEditor, many_computations(200), 1);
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
