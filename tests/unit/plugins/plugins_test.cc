#include <absl/strings/str_split.h>
#include <gtest/gtest.h>

#include "daemon/workspace/diagnostics.h"
#include "daemon/workspace/unified_diff.h"
#include "hlod/vocabulary.h"
#include "ir/core/transaction.h"
#include "ir/syntax/printer.h"
#include "plugins/host/api/equivalence.h"
#include "plugins/host/api/ir_invariants.h"
#include "plugins/host/api/rewriter.h"
#include "plugins/host/isolation/delta.h"
#include "support/error.h"
#include "tests/support/random_edits.h"

namespace hlod {
namespace {

// Names, operands and control predecessors, in order.
std::string outline(const Module& module, ComputationId computation) {
  std::string text;
  for (const InstructionId id : module.instructions(computation)) {
    text += module[id].name;
    for (const InstructionId operand : module[id].operands) text += "," + module[operand].name;
    for (const InstructionId other : module.control_predecessors(id))
      text += "^" + module[other].name;
    text += " ";
  }
  return text;
}

struct Bench {
  explicit Bench(const std::string& body, const std::string& before = "")
      : document(before + "\nENTRY e { p = f32[2,2] parameter(0)\n" + body + "}") {
    EXPECT_TRUE(document.diagnostics().empty());
  }
  InstructionId operator[](std::string_view name) const {
    return module.find(module.entry(), name);
  }
  InstructionId add(const std::string& name, std::string_view operand, std::string_view before) {
    const InstructionId id = (*this)[operand];
    return rewriter.add(
        module.entry(),
        {.name = Name(name), .opcode = Opcode::kAbs, .shape = module[id].shape, .operands = {id}},
        (*this)[before]);
  }
  std::string outline() const { return hlod::outline(module, module.entry()); }

  Document document;
  Module& module = document.module();
  Rewriter rewriter{module};
};

TEST(Rewriter, MovesALateOperandUp) {
  Bench b("a = f32[2,2] abs(p) b = f32[2,2] abs(p) c = f32[2,2] abs(b) r = f32[2,2] add(a, c)");
  b.rewriter.set_operand(b["a"], 0, b["c"]);
  EXPECT_EQ(b.outline(), "p b,p c,b a,c r,a,c ");
  EXPECT_THROW(b.rewriter.set_operand(b["b"], 0, b["a"]), Error);
  EXPECT_THROW(b.rewriter.move(b["b"], b["r"]), Error);
}

TEST(Rewriter, LeavesAloneTheUsersThatAReplacementNeeds) {
  Bench b("a = f32[2,2] abs(p) b = f32[2,2] abs(p) c = f32[2,2] abs(b) r = f32[2,2] add(a, p)");
  b.rewriter.replace_uses(b["p"], b["c"]);
  EXPECT_EQ(b.outline(), "p b,p c,b a,c r,a,c ");
}

TEST(Rewriter, HandsOverControlEdgesAndAnnotations) {
  const std::string body = R"(x = f32[2,2] abs(p)
      old = f32[2,2] copy(p), control-predecessors={x}, sharding={replicated}, metadata={op_name="o"}
      y = f32[2,2] abs(p), control-predecessors={old} r = f32[2,2] abs(old))";
  Bench fresh(body);
  ASSERT_TRUE(fresh.rewriter.replace(fresh["old"], fresh.add("n", "p", "old")));
  EXPECT_EQ(fresh.outline(), "p x,p n,p^x y,p^n^x r,n ");
  EXPECT_EQ(fresh.module[fresh["n"]].attributes.text(Attr::kSharding), "{replicated}");
  EXPECT_EQ(fresh.module[fresh["n"]].attributes.text(Attr::kMetadata), "{op_name=\"o\"}");

  Bench existing(body);
  EXPECT_FALSE(existing.rewriter.replace(existing["old"], existing["p"]));
  ASSERT_TRUE(existing.rewriter.replace(existing["old"], existing["x"]));
  EXPECT_EQ(existing.outline(), "p x,p y,p^x r,x ");
}

TEST(Rewriter, KeepsALayoutThatMatters) {
  const std::string body = "old = f32[2,2]{0,1} copy(p) r = f32[2,2] abs(old)";
  Bench scheduled(body, "HloModule m, is_scheduled=true");
  Analyses analyses(scheduled.module);
  Rewriter late(scheduled.module, Stage::kLate, [&]() -> const Analyses& { return analyses; });
  EXPECT_FALSE(late.replace(scheduled["old"], scheduled["p"]));
  EXPECT_EQ(scheduled.outline(), "p old,p r,old ");
  Bench free(body);
  ASSERT_TRUE(free.rewriter.replace(free["old"], free.add("n", "p", "old")));
  EXPECT_EQ(free.module[free["n"]].shape.text(), "f32[2,2]{0,1}");
}

TEST(Rewriter, RemovesOnlyWhatIsDead) {
  Bench b(R"(f = f32[2,2] fusion(p), kind=kLoop, calls=fused dead = f32[2,2] abs(f)
             c = token[] call(), to_apply=noisy
             s = (f32[2,2], f32[2,2], u32[]) copy-start(p) d = f32[2,2] copy-done(s)
             r = f32[2,2] abs(p), control-predecessors={s})",
          R"(fused { q = f32[2,2] parameter(0) }
             noisy { t = token[] after-all() o = token[] outfeed(t, t) })");
  EXPECT_EQ(b.rewriter.remove_if_dead(b["dead"]), 2U);
  EXPECT_FALSE(b.module.find_computation("fused"));
  for (const char* kept : {"c", "d", "r", "p"})
    EXPECT_EQ(b.rewriter.remove_if_dead(b[kept]), 0U) << kept;
}

TEST(Rewriter, SurvivesFusionsNestedWithoutEnd) {
  std::string nest = "f0 { q = f32[2,2] parameter(0) }\n";
  for (int i = 1; i <= 20000; ++i) {
    nest += "f" + std::to_string(i) +
            " { q = f32[2,2] parameter(0) r = f32[2,2] fusion(q), kind=kLoop, calls=f" +
            std::to_string(i - 1) + " }\n";
  }
  Bench b("f = f32[2,2] fusion(p), kind=kLoop, calls=f20000 r = f32[2,2] abs(p)", nest);
  {
    const Transaction undone(b.module);
    EXPECT_THROW(Rewriter(b.module).clone(b.module[b["f"]].callees[0]), Error);
  }
  b.rewriter.remove(b["f"]);
  EXPECT_EQ(b.module.computation_count(), 1U);
}

TEST(Equivalence, ComparesCalleesByContentAndNeverTrustsElidedConstants) {
  Bench b(
      R"(a = f32[2,2] call(p), to_apply=f, metadata={op_name="a"} b = f32[2,2] call(p), to_apply=g
             c = f32[2,2] call(p), to_apply=h k = f32[9] constant({...}) l = f32[9] constant({...}))",
      R"(f { x = f32[2,2] parameter(0) y = f32[2,2] abs(x) }
             g { u = f32[2,2] parameter(0) v = f32[2,2] abs(u) }
             h { x = f32[2,2] parameter(0) y = f32[2,2] negate(x) })");
  EXPECT_TRUE(same_operation(b.module, b["a"], b["b"]));
  OperationHashes hashes(b.module);
  EXPECT_EQ(hashes.of(b["a"]), hashes.of(b["b"]));
  EXPECT_NE(hashes.of(b["a"]), hashes.of(b["c"]));
  EXPECT_FALSE(same_operation(b.module, b["a"], b["c"]));
  EXPECT_FALSE(same_operation(b.module, b["k"], b["l"]));
  b.rewriter.update(b.module[b.module.find_computation("h")].root,
                    [](Instruction& root) { root.opcode = Opcode::kAbs; });
  EXPECT_EQ(hashes.of(b["a"]), hashes.of(b["c"]));
}

std::string delta_of(const Module& module, ChangeFeed& feed, const Translations& ids) {
  RecordWriter out;
  write_delta(out, module, feed.take(), ids);
  return out.bytes();
}

// Unlike XLA's print, this keeps the order and the names.
std::string listing(const Module& module) {
  std::string text = print_module_header(module);
  for (const ComputationId computation : module.computations()) {
    text += print_computation_header(module, computation) + module[module[computation].root].name;
    for (const InstructionId id : module.instructions(computation))
      text += print_instruction(module, id) + "\n";
  }
  return text;
}

TEST(Delta, KeepsAReplicaEqualThroughRandomEdits) {
  int synced = 0;
  for (uint32_t seed = 0; seed < 6; ++seed) {
    test::RandomEdits edits(test::random_flow_module(seed), seed);
    HloFile file(edits.text());
    const Module& original = file.units()[0]->module();
    ChangeFeed feed(original);
    Module replica;
    Translations ids(/*is_replica=*/true);
    for (int step = 0; step < 300; ++step) {
      if (!has_errors(diagnostics_of(file, {.verify = false}))) {
        const std::string delta = delta_of(original, feed, Translations(false));
        RecordReader in(delta);
        apply_delta(in, replica, ids);
        ASSERT_EQ(listing(replica), listing(original)) << seed << " " << step;
        ++synced;
      }
      const TextEdit edit = edits.next();
      file.replace(edit.span, edit.text);
    }
  }
  EXPECT_GT(synced, 300);
}

TEST(Delta, ADamagedOneIsRefusedOrUndone) {
  const std::string body = "a = f32[2,2] abs(p) b = f32[2,2] abs(a) r = f32[2,2] add(a, b)";
  Bench sender(body);
  ChangeFeed feed(sender.module, ChangeFeed::kFromNow);
  sender.rewriter.replace(sender["b"], sender.add("n", "p", "a"));
  const std::string delta = delta_of(sender.module, feed, Translations(false));

  Bench receiver(body);
  const std::string before = listing(receiver.module);
  int refused = 0;
  for (size_t i = 0; i < delta.size() * 8; ++i) {
    std::string damaged = delta;
    damaged[i / 8] = static_cast<char>(damaged[i / 8] ^ 1 << i % 8);
    Transaction transaction(receiver.module);
    try {
      RecordReader in(damaged);
      Translations ids(false);
      ChangeFeed edits(receiver.module, ChangeFeed::kFromNow);
      apply_delta(in, receiver.module, ids);
      check_invariants(receiver.module, edits.take());
    } catch (const Error&) {
      ++refused;
    }
    transaction.undo();
    ASSERT_EQ(listing(receiver.module), before) << i;
  }
  EXPECT_GT(refused, 100);
}

TEST(Vocabulary, TheSdkNamesAllThatHlodKnows) {
  const auto words = [](const char* text) -> std::vector<std::string> {
    return absl::StrSplit(text, ' ', absl::SkipEmpty());
  };
  const auto names = []<typename Enum>(Enum first, Enum end) {
    std::vector<std::string> all;
    for (int i = static_cast<int>(first); i < static_cast<int>(end); ++i)
      all.emplace_back(name_of(static_cast<Enum>(i)));
    return all;
  };
  EXPECT_EQ(words(sdk::kOpcodeNames), names(Opcode{}, Opcode::kOpaque));
  EXPECT_EQ(words(sdk::kAttributeNames), names(Attr{}, Attr::kBody));
  EXPECT_EQ(words(sdk::kOpcodeNames)[static_cast<int>(sdk::Opcode::kXor)], "xor");
  EXPECT_EQ(words(sdk::kAttributeNames)[static_cast<int>(sdk::Attr::kWindow)], "window");
  EXPECT_EQ(words(sdk::kElementTypeNames),
            names(ElementType::kPred,
                  static_cast<ElementType>(static_cast<int>(ElementType::kBuffer) + 1)));
}

TEST(UnifiedDiff, ShowsOnlyTheLinesThatChange) {
  struct Case {
    std::string text;
    std::vector<TextEdit> edits;
    std::string hunks;
  };
  const std::vector<Case> cases = {
      {"a\nb\n", {{{2, 4}, ""}}, "@@ -1,2 +1,1 @@\n a\n-b\n"},
      {"a\nb\n", {{{1, 1}, "\nx"}}, "@@ -1,2 +1,3 @@\n a\n+x\n b\n"},
      {"a\nb\n", {{{4, 4}, "x\n"}}, "@@ -1,2 +1,3 @@\n a\n b\n+x\n"},
      {"ab\nc\n",
       {{{0, 1}, "x"}, {{1, 2}, "y"}, {{3, 4}, "z"}},
       "@@ -1,2 +1,2 @@\n-ab\n-c\n+xy\n+z\n"},
      {"a", {{{0, 1}, "b\n"}}, "@@ -1,1 +1,1 @@\n-a\n\\ No newline at end of file\n+b\n"},
      {"a\n\n\n\n\n\n\n\nb\n",
       {{{0, 2}, ""}, {{9, 10}, "c"}},
       "@@ -1,4 +1,3 @@\n-a\n \n \n \n@@ -6,4 +5,4 @@\n \n \n \n-b\n+c\n"},
  };
  for (const Case& c : cases)
    EXPECT_EQ(unified_diff(HloFile(c.text), "f", c.edits), "--- ./f\n+++ ./f\n" + c.hunks);
  EXPECT_EQ(unified_diff(HloFile("a\n"), "f", {{{0, 1}, "a"}}), "");
}

}  // namespace
}  // namespace hlod
