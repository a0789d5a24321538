// Costs, collectives, copies, plans and the check of marks, kept through edits: they equal fresh
// ones, and their work follows the edit.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "analysis/cost/collectives.h"
#include "analysis/memory/copy_keeper.h"
#include "analysis/memory/intervals.h"
#include "analysis/memory/marks.h"
#include "analysis/memory/plan_keeper.h"
#include "ir/core/attribute_views.h"
#include "ir/core/transaction.h"
#include "tests/support/awkward_modules.h"
#include "tests/support/documents.h"
#include "tests/support/random_edits.h"
#include "tests/support/random_module.h"
#include "tests/support/rounds.h"
#include "tests/support/session.h"
#include "tests/unit/analysis/kept/small_edits.h"

namespace hlod::test {
namespace {

// All that is kept about one module. Its descriptions go by names, since ids depend on past edits.
struct Kept {
  explicit Kept(const Analyses& current) : analyses(current) {}

  std::string name(InstructionId id) const {
    return id ? absl::StrCat(" ", module[module.parent(id)].name, "/", module[id].name.str())
              : " none";
  }

  std::string describe_cost() {
    cost.update();
    std::string text = absl::StrCat(absl::StrJoin(cost.totals(), " "), " unknown ",
                                    to_amount(cost.in_unknown_loops().bytes), "\n");
    for (const CostField field : {kTotalFlops, kTotalBytes}) {
      for (const InstructionId id : cost.costliest(field, 5)) {
        absl::StrAppend(&text, name(id), " ", absl::StrJoin(cost.of_step(id), " "), "\n");
      }
    }
    for (const InstructionId id : cost.uncounted()) text += name(id);
    for (const Collective& found : collectives.find()) {
      absl::StrAppend(&text, name(found.instruction), name(found.done), name(found.unknown_loop),
                      " ", found.total_bytes(), " ", found.overlap.value_or(Cost()).flops, "\n");
    }
    return text;
  }

  std::string describe_copies() {
    std::string text;
    for (const Copy& copy : copies.copies(analyses)) {
      absl::StrAppend(&text, copy.site.kind, name(copy.site.instruction), " ", copy.site.operand,
                      " ", copy.site.node, name(copy.source.instruction), " ", copy.total_bytes(),
                      " ", std::string(name_of(copy.reason)), name(copy.cause), name(copy.reader),
                      name(copy.view), name(copy.unknown_loop), "\n");
    }
    for (const Fault& fault : marks.faults(analyses)) {
      absl::StrAppend(&text, name(fault.where.instruction), fault.message, "\n");
    }
    return text;
  }

  std::string describe_plan() {
    std::string text = absl::StrCat("peak ", plans.peak(analyses).peak_bytes, "\n");
    const MemoryPlan& plan = plans.packed_plan(analyses);
    for (const InstructionId id : plan.steps) text += name(id);
    for (const PlannedBuffer& buffer : plan.buffers) {
      absl::StrAppend(&text, "\n", buffer.allocation, " ", buffer.offset, " ", buffer.bytes);
      for (const auto& [begin, end, value] : buffer.lifetimes) {
        absl::StrAppend(&text, name(value.instruction), " ", begin, " ", end);
      }
    }
    return text;
  }

  // The search for an order takes most of the time.
  std::string describe(bool with_plan = true) {
    return describe_cost() + describe_copies() + (with_plan ? describe_plan() : "");
  }

  const Analyses& analyses;
  const Module& module = analyses.module();
  ModuleCost cost{module, {}};
  CollectiveFinder collectives{module, {}};
  CopyKeeper copies{module};
  PlanKeeper plans{module};
  MarkChecker marks{module};
};

bool is_valid(Verifier& verifier) {
  verifier.update();
  return std::ranges::count(verifier.faults(), Severity::kError, &Fault::severity) == 0;
}

std::string as_scheduled(std::string text) {
  return text.insert(text.find_first_of(",\n", text.find("HloModule")), ", is_scheduled=true");
}

std::vector<std::string> modules_to_edit() {
  std::vector<std::string> texts;
  for (uint32_t seed = 0; seed < rounds(8); ++seed) {
    for (const std::string& text : {random_flow_module(seed), random_module(seed)}) {
      texts.push_back(seed % 2 == 0 ? text : as_scheduled(text));
    }
  }
  for (const char* path :
       {"jax/branches.hlo", "jax/convnet.hlo", "jax/decode.hlo", "jax/decode.optimized.hlo",
        "jax/collectives.optimized.hlo", "jax/lstm.optimized.hlo", "hazards/sort_operands.hlo"}) {
    texts.push_back(sample(path));
  }
  return texts;
}

// What a proof of the marks promises.
void expect_no_copy_for_a_proven_mark(const Analyses& analyses, int& proofs) {
  const Module& module = analyses.module();
  std::set<InstructionId> marked;
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      if (is_marked_in_place(module[id].attributes)) marked.insert(id);
    }
  }
  std::erase_if(marked, [&](InstructionId id) { return !MarkProof(analyses, {id}).holds(); });
  if (marked.empty()) return;
  ++proofs;
  for (const Copy& copy : find_copies(analyses)) {
    if (copy.is_written()) continue;
    EXPECT_FALSE(marked.contains(copy.view));
    EXPECT_FALSE(copy.site.kind == CopySite::kOperand && marked.contains(copy.site.instruction));
  }
}

TEST(Kept, EqualsFreshAfterSmallEditsAndTheirUndo) {
  uint32_t seed = 0;
  uint64_t edits = 0, traces = 0;
  int proofs = 0;
  for (const std::string& text : modules_to_edit()) {
    Session session(text);
    Module& module = session.document.module();
    Kept kept(session.analyses);
    Chance chance(++seed);
    for (int round = 0; round < 120; ++round) {
      SCOPED_TRACE(absl::StrCat("module ", seed, ", round ", round));
      Transaction transaction(module);
      do {
        make_small_edit(module, chance);
      } while (!transaction.changed() || chance.one_in(4));
      is_valid(session.verifier) ? transaction.commit() : transaction.undo();
      session.analyses.update();
      const bool with_plan = module.header().is_scheduled || round % 20 < 4;
      ASSERT_EQ(kept.describe(with_plan), Kept(Analyses(module)).describe(with_plan));
      expect_no_copy_for_a_proven_mark(session.analyses, proofs);
      ++edits;
    }
    traces += kept.copies.work().traces;
  }
  // Both ways must have been taken.
  EXPECT_GT(traces, edits / 5);
  EXPECT_LT(traces, edits * 9 / 10);
  EXPECT_GT(proofs, edits / 10);
}

// Invalid states pass unseen, so changes pile up, and ids are used again.
TEST(Kept, EqualsAFreshParseAfterEditsOfTheText) {
  uint32_t seed = 0;
  int compared = 0;
  for (const std::string& text : modules_to_edit()) {
    RandomEdits edits(text, ++seed);
    Session session(text);
    Kept kept(session.analyses);
    for (int round = 0; round < rounds(60); ++round) {
      session.edit(edits.next());
      if (!session.diagnostics().empty()) continue;
      const Session fresh(edits.text());
      ASSERT_EQ(kept.describe(), Kept(fresh.analyses).describe())
          << "module " << seed << ", round " << round << "\n"
          << edits.text();
      ++compared;
    }
  }
  EXPECT_GT(compared, rounds(100));
}

struct Edited {
  explicit Edited(const std::string& text) : session(text) { kept.describe(); }

  void replace(std::string_view old_text, std::string_view new_text) {
    session.replace(old_text, new_text);
    ASSERT_EQ(session.diagnostics(), "");
    const Session fresh(session.document.text());
    EXPECT_EQ(kept.describe(), Kept(fresh.analyses).describe());
  }

  Session session;
  Kept kept{session.analyses};
};

constexpr std::string_view kBeforeInsertion = "  v71 = f32[4] negate(v70)";
constexpr std::string_view kAfterInsertion = "  w = f32[4] abs(v70)\n  v71 = f32[4] negate(w)";

TEST(Kept, CostVisitsNoMoreInALargerModule) {
  const auto work_of_edits = [](int length) {
    Edited edited(as_scheduled(chain_module(length, "negate")));
    const uint64_t before = edited.kept.cost.work();
    edited.replace("negate(v50)", "tanh(v50)");
    edited.replace(kBeforeInsertion, kAfterInsertion);
    return edited.kept.cost.work() - before;
  };
  EXPECT_GT(work_of_edits(100), 0);
  EXPECT_EQ(work_of_edits(3000), work_of_edits(100));
}

TEST(Kept, AnEditThatBuffersCannotSeeTracesNothing) {
  Edited edited(chain_module(100, "negate"));
  edited.replace("negate(v50)", "tanh(v50)");
  edited.replace("negate(v20)", R"(negate(v20), metadata={op_name="a"})");
  edited.session.replace("negate(v60)", "negate(v60_typo)");
  edited.replace("v60_typo", "v60");
  EXPECT_EQ(edited.kept.copies.work().orders, 1);
  EXPECT_EQ(edited.kept.plans.work().plans, 1);
}

TEST(Kept, CopiesOutlastAnInsertionFarFromThem) {
  const std::string text = chain_module(100, "negate");
  for (const bool is_scheduled : {false, true}) {
    Edited edited(is_scheduled ? as_scheduled(text) : text);
    edited.replace(kBeforeInsertion, kAfterInsertion);
    EXPECT_EQ(edited.kept.copies.work().traces, 1);
    EXPECT_EQ(edited.kept.copies.work().orders, is_scheduled ? 1 : 2);
    EXPECT_EQ(edited.kept.plans.work().plans, 2);
  }
}

TEST(Kept, ThePeakTakesNoPacking) {
  for (const std::string& text :
       {as_scheduled(chain_module(100, "negate")), chain_module(21'000, "negate")}) {
    const Session session(text);
    PlanKeeper plans(session.document.module());
    const int64_t peak = plans.peak(session.analyses).peak_bytes;
    EXPECT_FALSE(plans.plan(session.analyses).is_packed);
    EXPECT_EQ(profile_of(plans.packed_plan(session.analyses)).peak_bytes, peak);
    EXPECT_EQ(plans.work().plans, 1);
    EXPECT_EQ(plans.work().packings, 1);
  }
}

TEST(Kept, AMarkThatItsNeighboursProveTracesNothing) {
  Edited edited(chain_module(100, "negate"));
  edited.replace("negate(v10)",
                 R"(slice(v10), slice={[0:4]}, frontend_attributes={hlod_in_place="true"})");
  edited.replace(kBeforeInsertion, kAfterInsertion);
  EXPECT_EQ(edited.kept.marks.work().orders, 0);

  // Now something writes over what it views.
  edited.replace("  v12 = f32[4] negate(v11)",
                 "  i = s32[] constant(0)\n  u = f32[4] dynamic-update-slice(v10, v0, i)\n"
                 "  v12 = f32[4] add(v11, u)");
  EXPECT_EQ(edited.kept.marks.faults(edited.session.analyses).size(), 1);
  edited.replace("negate(v50)", "tanh(v50)");
  EXPECT_EQ(edited.kept.marks.work().traces, 1);
}

TEST(Intervals, StaySortedAndJoinedWhenTheyBecomeATree) {
  constexpr Time kCount = 1000;
  Intervals intervals;
  for (Time i = 0; i < kCount; ++i) intervals.add({i * 7 % kCount * 10, i * 7 % kCount * 10 + 5});
  intervals.add({13, 31});
  EXPECT_TRUE(intervals.move_end(45, 44));
  EXPECT_FALSE(intervals.move_end(45, 44));
  std::vector<Time> times;
  intervals.for_each([&](const Interval& each) {
    times.insert(times.end(), {each.begin, each.end});
  });
  EXPECT_EQ(intervals.size(), kCount - 2);
  EXPECT_TRUE(std::ranges::is_sorted(times));
  times.resize(6);
  EXPECT_EQ(times, std::vector<Time>({0, 5, 10, 35, 40, 44}));
}

}  // namespace
}  // namespace hlod::test
