#include "analysis/memory/safety.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <string>

#include "analysis/flow/alias_classes.h"
#include "analysis/memory/buffer_accesses.h"
#include "analysis/memory/copies.h"
#include "ir/core/transaction.h"
#include "tests/support/awkward_modules.h"
#include "tests/unit/ir/eval/helpers.h"

namespace hlod::test {
namespace {

// As "kind value writer reader; ...".
std::string hazards_in(const std::string& text, Ordering ordering = Ordering::kAsWritten) {
  const auto document = verified(text);
  const Module& module = document->module();
  const Analyses analyses(module);
  std::string list;
  for (const Hazard& hazard : find_hazards(analyses, ordering)) {
    EXPECT_FALSE(explain(module, hazard).empty());
    absl::StrAppend(&list, list.empty() ? "" : "; ", std::string(name_of(hazard.kind)), " ",
                    position_text(module, hazard.value));
    for (const InstructionId id : {hazard.writer, hazard.reader}) {
      if (id) absl::StrAppend(&list, " ", module[id].name.str());
    }
  }
  if (ordering == Ordering::kAsWritten) {
    EXPECT_EQ(is_safe_as_written(analyses), list.empty());
  }
  return list;
}

// Around lines that may use the arguments `x`, `u` and `i`, and the fresh array `a`.
std::string entry_with(const std::string& lines, const std::string& before = "HloModule m") {
  return before + R"(
ENTRY e {
  x = f32[8] parameter(0)
  u = f32[2] parameter(1)
  i = s32[] parameter(2)
  a = f32[8] negate(x)
)" + lines +
         "\n}";
}

constexpr const char* kScheduledHeader = "HloModule m, is_scheduled=true";

TEST(Safety, ReadersMustRunBeforeAnUpdate) {
  const std::string lines = R"(r = f32[8] reverse(a), dimensions={0}
  w = f32[8] dynamic-update-slice(a, u, i)EDGE
  ROOT s = f32[8] add(w, r))";
  const std::string loose = absl::StrReplaceAll(lines, {{"EDGE", ""}});
  EXPECT_EQ(hazards_in(entry_with(loose)), "unordered a{} w r");
  EXPECT_EQ(hazards_in(entry_with(loose, kScheduledHeader)), "");
  EXPECT_EQ(hazards_in(entry_with(loose, kScheduledHeader), Ordering::kEdgesOnly),
            "unordered a{} w r");
  EXPECT_EQ(
      hazards_in(entry_with(absl::StrReplaceAll(lines, {{"EDGE", ", control-predecessors={r}"}}))),
      "");
  EXPECT_EQ(hazards_in(entry_with("w = f32[8] dynamic-update-slice(a, u, i)\n"
                                  "ROOT s = f32[8] add(w, a)")),
            "still-needed a{} w s");
}

TEST(Safety, ParametersAndConstantsAreReadOnlyUnlessAliased) {
  const std::string update = "ROOT w = f32[8] dynamic-update-slice(x, u, i)";
  EXPECT_EQ(hazards_in(entry_with(update)), "read-only x{} w");
  EXPECT_EQ(hazards_in(entry_with(
                update, absl::StrCat(kScheduledHeader, ", input_output_alias={ {}: (0, {}) }"))),
            "");
  EXPECT_EQ(hazards_in(entry_with("k = f32[2] constant({1, 2})\n"
                                  "ROOT t = (f32[2], f32[8], f32[8], f32[8]) tuple(k, x, a, a)")),
            "read-only x{} t; read-only k{} t; held-twice t{3} t");
}

std::string loop_with(const std::string& body, const std::string& start = "a, b") {
  return absl::StrReplaceAll(
      entry_with("b = f32[8] sine(x)\nt = STATE tuple(" + start +
                     ")\nROOT loop = STATE while(t), condition=test, body=step",
                 R"(HloModule m
test {
  c = STATE parameter(0)
  ROOT no = pred[] constant(false)
}
step {
  s = STATE parameter(0)
  p = f32[8] get-tuple-element(s), index=0
  q = f32[8] get-tuple-element(s), index=1
)" + body + "\n}"),
      {{"STATE", "(f32[8], f32[8])"}});
}

TEST(Safety, ALoopWritesItsNextStateOverTheOld) {
  EXPECT_EQ(hazards_in(loop_with("n = f32[8] add(p, q)\nROOT r = STATE tuple(n, q)")), "");
  EXPECT_EQ(
      hazards_in(loop_with("n = f32[8] reverse(p), dimensions={0}\nROOT r = STATE tuple(n, q)")),
      "still-needed s{0} n n");
  EXPECT_EQ(hazards_in(loop_with("n = f32[8] negate(p)\nm = f32[8] add(p, q)\n"
                                 "ROOT r = STATE tuple(n, m)")),
            "unordered s{0} n m");
  EXPECT_NE(hazards_in(loop_with("ROOT r = STATE tuple(q, p)")), "");
  EXPECT_EQ(hazards_in(loop_with("old = f32[8] copy(p)\n"
                                 "n = f32[8] copy(q), control-predecessors={old}\n"
                                 "m = f32[8] copy(old), control-predecessors={n}\n"
                                 "ROOT r = STATE tuple(n, m)")),
            "");
  EXPECT_EQ(hazards_in(loop_with("n = f32[8] negate(p)\nROOT r = STATE tuple(n, q)", "x, b")),
            "read-only x{} loop");
}

std::string branches_with(const std::string& after) {
  return entry_with("c = f32[8] conditional(i, a, a), branch_computations={keep, change}\n" + after,
                    R"(
keep {
  ROOT k = f32[8] parameter(0)
}
change {
  p = f32[8] parameter(0)
  ROOT n = f32[8] negate(p)
})");
}

TEST(Safety, ABranchThatReturnsItsOperandMakesTheOthersWriteOverIt) {
  EXPECT_EQ(hazards_in(branches_with("ROOT s = f32[8] sine(c)")), "");
  EXPECT_EQ(hazards_in(branches_with("ROOT s = f32[8] add(c, a)")), "still-needed a{} c s");
  EXPECT_EQ(hazards_in(branches_with(
                "ROOT d = f32[8] conditional(i, c, c), branch_computations={keep, change}")),
            "shared-computation k{} d c; shared-computation n{} d c");
}

TEST(Safety, ACallWritesWhatItsCalleeDoes) {
  const std::string callee = R"(set {
  p = f32[8] parameter(0)
  v = f32[2] parameter(1)
  j = s32[] parameter(2)
  w = f32[8] dynamic-update-slice(p, v, j)
  ROOT n = f32[8] reverse(w), dimensions={0}
})";
  EXPECT_EQ(hazards_in(entry_with("c = f32[8] call(a, u, i), to_apply=set\n"
                                  "ROOT s = f32[8] add(c, a)",
                                  callee)),
            "still-needed a{} c s");
  const std::string unreached = R"(
unreached {
  k = f32[8] constant({0, 1, 2, 3, 4, 5, 6, 7})
  one = s32[] constant(1)
  part = f32[2] slice(k), slice={[0:2]}
  ROOT c = f32[8] call(k, part, one), to_apply=set
})";
  EXPECT_EQ(
      hazards_in(entry_with("ROOT c = f32[8] call(a, u, i), to_apply=set", callee + unreached)),
      "");
}

TEST(Safety, AFusionMayReadOnlyWhatItHasNotYetOverwritten) {
  const auto fused = [](const std::string& read, const std::string& size) {
    return hazards_in(entry_with("ROOT f = f32[8] fusion(a, a, i), kind=kLoop, calls=body",
                                 absl::StrReplaceAll(R"(body {
  p = f32[8] parameter(0)
  other = f32[8] parameter(1)
  j = s32[] parameter(2)
  old = f32[N] READ
  same = f32[N] dynamic-slice(other, j), dynamic_slice_sizes={N}
  new = f32[N] add(old, same)
  ROOT w = f32[8] dynamic-update-slice(p, new, j)
})",
                                                     {{"READ", read}, {"N", size}})));
  };
  EXPECT_EQ(fused("dynamic-slice(p, j), dynamic_slice_sizes={3}", "3"), "");
  EXPECT_EQ(fused("slice(p), slice={[0:1]}", "1"), "");
  EXPECT_EQ(fused("slice(p), slice={[0:3]}", "3"), "still-needed a{} f f");
  EXPECT_EQ(fused("slice(other), slice={[0:3]}", "3"), "still-needed a{} f f");
}

TEST(Safety, LayoutsMustAgreeAndAreCheckedAgainAfterAnEdit) {
  Document document(R"(view {
  p = f32[2,3]{0,1} parameter(0)
  ROOT b = f32[6] bitcast(p)
}
ENTRY e {
  x = f32[2,3]{1,0} parameter(0)
  c = f32[2,3]{0,1} copy(x)
  ROOT f = f32[6] fusion(c), kind=kLoop, calls=view
})");
  Analyses analyses(document.module());
  SafetyChecker checker(document.module());
  const auto is_safe_after = [&](std::string_view from, std::string_view to) {
    replace_first(document, from, to);
    analyses.update();
    return checker.is_safe(analyses);
  };
  EXPECT_TRUE(checker.is_safe(analyses));
  EXPECT_FALSE(is_safe_after("fusion(c)", "fusion(x)"));
  EXPECT_TRUE(is_safe_after("{0,1} parameter", "{1,0} parameter"));
  EXPECT_FALSE(is_safe_after("{0,1} copy", "{0,1} negate"));
}

// The planner is the second opinion: where it misses a copy, so must this analysis.
TEST(Safety, XlasModulesAreSafeUntilANeededCopyGoes) {
  int needed = 0;
  for (const auto& file : std::filesystem::directory_iterator("tests/data/jax")) {
    if (!file.path().string().ends_with(".optimized.hlo")) continue;
    SCOPED_TRACE(file.path().string());
    Document document(text_of(file.path()));
    Module& module = document.module();
    Analyses analyses(module);
    SafetyChecker checker(module);
    EXPECT_TRUE(checker.hazards(analyses, Ordering::kEdgesOnly).empty());
    for (const Copy& copy : find_copies(analyses)) {
      const InstructionId id = copy.site.instruction;
      if (!copy.is_written() || module[id].opcode != Opcode::kCopy ||
          !analyses.call_graph().is_sequential(module.parent(id)) ||
          module[id].shape != module.operand(id, 0).shape) {
        continue;
      }
      Transaction transaction(module);
      while (!module.uses(id).empty()) {
        const Use use = module.uses(id).back();
        module.set_operand(use.user, use.index, module[id].operands[0]);
      }
      if (module.is_root(id)) module.set_root(module.parent(id), module[id].operands[0]);
      analyses.update();
      if (!std::ranges::all_of(find_copies(analyses), &Copy::is_written)) {
        EXPECT_FALSE(checker.is_safe(analyses)) << module[id].name.str();
        ++needed;
      }
    }
  }
  EXPECT_GT(needed, 20);
}

TEST(Safety, CostsTheAccessesToSharedBuffers) {
  const auto work = [](int depth, int width) {
    const Document document(nested_loops_module(depth, width));
    const Analyses analyses(document.module());
    BufferAccesses accesses(analyses);
    for (const Slot leader : analyses.alias_classes().leaders()) accesses.replay(leader);
    return accesses.work();
  };
  EXPECT_LE(work(40, 4), 11 * work(4, 4));
  EXPECT_LE(work(4, 40), 11 * work(4, 4));
}

}  // namespace
}  // namespace hlod::test
