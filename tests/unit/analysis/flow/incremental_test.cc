// Incremental equals from scratch, and work follows the edit.
#include <gtest/gtest.h>

#include <array>
#include <numeric>

#include "ir/core/transaction.h"
#include "tests/support/awkward_modules.h"
#include "tests/support/documents.h"
#include "tests/support/random_edits.h"
#include "tests/support/rounds.h"
#include "tests/support/session.h"

namespace hlod::test {
namespace {

// Bytes and statements parsed, checks, and the visits of dataflow, SSA, points-to and alias.
using Work = std::array<uint64_t, 7>;

Work work_so_far(const Session& session) {
  const auto [bytes, statements] = session.document.work();
  const auto [dataflow, ssa, points_to, alias] = session.analyses.work();
  return {bytes, statements, session.verifier.work(), dataflow, ssa, points_to, alias};
}

Work work_of(Session& session, std::string_view old_text, std::string_view new_text) {
  const Work before = work_so_far(session);
  session.replace(old_text, new_text);
  Work work = work_so_far(session);
  for (size_t i = 0; i < work.size(); ++i) work[i] -= before[i];
  return work;
}

uint64_t visits(const Work& work) { return std::accumulate(work.begin() + 3, work.end(), 0UL); }

using Edits = std::vector<std::pair<std::string, std::string>>;

// `measure` picks what must be the same for each edit in both modules.
template <typename Measure>
void expect_same(const std::string& small_text, const std::string& large_text, const Edits& edits,
                 Measure measure) {
  Session small(small_text);
  Session large(large_text);
  ASSERT_EQ(large.diagnostics(), "");
  for (const auto& [old_text, new_text] : edits) {
    SCOPED_TRACE(new_text);
    const Work work = work_of(small, old_text, new_text);
    EXPECT_GT(visits(work), 0);
    EXPECT_EQ(measure(work_of(large, old_text, new_text)), measure(work));
  }
  EXPECT_EQ(large.difference_from_fresh(), "");
}

TEST(RandomEdits, LeaveWhatAFreshParseGives) {
  constexpr int kModules = rounds(20), kEdits = 200;
  int healthy = 0;
  for (uint32_t seed = 0; seed < kModules; ++seed) {
    RandomEdits edits(random_flow_module(seed), seed);
    Session session(edits.text());
    ASSERT_EQ(session.diagnostics(), "") << edits.text();
    for (int i = 0; i < kEdits; ++i) {
      session.edit(edits.next());
      ASSERT_EQ(session.document.text(), edits.text());
      ASSERT_EQ(session.difference_from_fresh(), "") << "seed " << seed << ", edit " << i << "\n"
                                                     << edits.text();
      healthy += static_cast<int>(session.diagnostics().empty());
    }
  }
  // The edits must exercise valid and broken modules alike.
  EXPECT_GT(healthy, kModules * kEdits / 5);
  EXPECT_LT(healthy, kModules * kEdits * 4 / 5);
}

// Within one update, ids and slots are freed and used again for something else.
TEST(RandomEdits, MayPileUpBetweenUpdates) {
  for (uint32_t seed = 100; seed < 110; ++seed) {
    RandomEdits edits(random_flow_module(seed), seed);
    Session session(edits.text());
    for (int round = 0; round < rounds(40); ++round) {
      for (int i = 0; i < round % 12; ++i) {
        const TextEdit edit = edits.next();
        session.document.replace(edit.span, edit.text);
      }
      session.edit(edits.next());
      ASSERT_EQ(session.difference_from_fresh(), "") << "seed " << seed << ", round " << round;
    }
  }
}

TEST(RandomEdits, OfRealModulesLeaveWhatAFreshParseGives) {
  for (const char* path :
       {"jax/branches.hlo", "jax/lstm.optimized.hlo", "jax/collectives.optimized.hlo",
        "legacy/send_recv.hlo", "legacy/tuple_select.hlo"}) {
    RandomEdits edits(sample(path), 1);
    Session session(edits.text());
    for (int i = 0; i < rounds(200); ++i) {
      session.edit(edits.next());
      ASSERT_EQ(session.difference_from_fresh(), "") << path << ", edit " << i;
    }
  }
}

std::string all_facts(const Analyses& analyses) {
  using enum FactKind;
  std::string text;
  for (FactKind kind : {kDataflow, kSsa, kPointsTo, kAlias, kSharing}) text += analyses.facts(kind);
  return text;
}

// As a careless pass might: shapes that do not fit, other roots, and instructions that vanish.
void mutate(Module& module, Chance& chance) {
  const InstructionId id{static_cast<uint32_t>(chance.below(module.instruction_capacity()))};
  if (!module.contains(id) || !module.previous(id)) return;
  const InstructionId earlier = module.previous(id);
  Instruction instruction = module[id];
  if (module.uses(id).empty() && !module.is_root(id)) {
    chance.one_in(2) ? module.remove(id) : module.set_root(module.parent(id), id);
  } else if (instruction.operands.empty() || chance.one_in(3)) {
    instruction.shape = module[earlier].shape;
    module.update(id, instruction);
  } else {
    module.set_operand(id, chance.below(instruction.operands.size()), earlier);
  }
}

TEST(RandomMutations, AndTheirUndoLeaveWhatAFreshAnalysisGives) {
  for (uint32_t seed = 200; seed < 210; ++seed) {
    Session session(random_flow_module(seed));
    Module& module = session.document.module();
    const std::string original = all_facts(session.analyses);
    Chance chance(seed);
    for (int round = 0; round < 30; ++round) {
      Transaction transaction(module);
      for (int i = 0; i <= round; ++i) mutate(module, chance);
      session.analyses.update();
      ASSERT_EQ(all_facts(session.analyses), all_facts(Analyses(module))) << seed << " " << round;
      transaction.undo();
      session.analyses.update();
      ASSERT_EQ(all_facts(session.analyses), original) << seed << " " << round;
    }
  }
}

TEST(Work, OfALocalEditIsTheSameInAModuleAHundredTimesLarger) {
  const auto module = [](int length) {
    std::string loops = nested_loops_module(3, 4);
    const std::string chain = chain_module(length, "negate");
    loops.erase(loops.find("ENTRY "), 6);
    return loops + "ENTRY whole" + chain.substr(chain.find(" {"));
  };
  expect_same(
      module(200), module(20'000),
      {{"negate(v50)", "abs(v50)"},
       {"negate(v60)", "negate(v60_typo)"},
       {"v60_typo", "v60"},
       {"  v71 = f32[4] negate(v70)", "  cast = f32[4] bitcast(v70)\n  v71 = f32[4] negate(cast)"},
       {"v81 = f32[4]", "v81 = f32[5]"},
       {"v81 = f32[5]", "v81 = f32[4]"},
       {"  v91 = f32[4] negate(v90)\n", ""},
       {"  v92 =", "  v91 = f32[4] copy(v90)\n  v92 ="},
       {"(n0, g1, n2, g3)", "(n0, g3, n2, g1)"},
       {"(n0, g3, n2, g1)", "(g0, g1, n2, g3)"}},
      std::identity());
}

TEST(Work, SkipsUsersForWhomNothingChanges) {
  const std::string few = many_users_module(100);
  const std::string many = many_users_module(10'000);
  expect_same(few, many, {{"hub = f32[4] negate", "hub = f32[4] abs"}}, std::identity());
  expect_same(few, many,
              {{"hub = f32[4] negate(v0)", "other = f32[4] abs(v0)\n  hub = f32[4] negate(other)"},
               {"u7 = f32[4] bitcast", "u7 = f32[4] copy"}},
              std::identity());
}

TEST(Work, StopsWhereAChainHoldsWhatItHeld) {
  expect_same(chain_module(100, "bitcast"), chain_module(10'000, "bitcast"),
              {{"bitcast(v5)", "bitcast(v3)"}}, std::identity());
}

TEST(Work, FollowsOneElementOfAWideTuple) {
  expect_same(wide_tuple_module(30), wide_tuple_module(3000), {{"e7, e8", "e9, e8"}}, visits);
  expect_same(nested_loops_module(2, 30), nested_loops_module(2, 3000),
              {{"g7, n8", "n6, n8"}, {"n6, n8", "g7, n8"}, {"e7, e8", "e9, e8"}}, visits);
}

TEST(Work, OfOneCallerIgnoresTheOthers) {
  expect_same(many_callers_module(10), many_callers_module(1000),
              {{"call(a7)", "call(a6)"}, {"  c3 = f32[4] call(a3), to_apply=shared\n", ""}},
              visits);
}

TEST(Work, FromScratchIsLinearOnAwkwardShapes) {
  const std::function<std::string(int)> kShapes[] = {
      [](int scale) { return chain_module(10'000 * scale, "bitcast"); },
      [](int scale) { return many_users_module(1000 * scale); },
      [](int scale) { return many_callers_module(500 * scale); },
      [](int scale) { return nested_loops_module(1, 500 * scale); },
      [](int scale) { return nested_loops_module(10 * scale, 10); },
  };
  for (const auto& shape : kShapes) {
    EXPECT_LE(visits(work_so_far(Session(shape(10)))), 11 * visits(work_so_far(Session(shape(1)))));
  }
}

}  // namespace
}  // namespace hlod::test
