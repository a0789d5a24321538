// What the facts are: a small module for each kind of behaviour.
#include <gtest/gtest.h>

#include "analysis/flow/call_graph.h"
#include "analysis/flow/in_place.h"
#include "tests/support/documents.h"
#include "tests/support/session.h"

namespace hlod::test {
namespace {

using enum FactKind;

// `lines` must be among the facts, and one that starts with `!` must not.
void expect_facts(const std::string& text, FactKind kind,
                  std::initializer_list<std::string> lines) {
  const Session session(text);
  ASSERT_EQ(session.diagnostics().find("error "), std::string::npos) << session.diagnostics();
  const std::string facts = "\n" + session.analyses.facts(kind);
  for (const std::string& line : lines) {
    const bool is_wanted = !line.starts_with('!');
    const bool is_found = facts.find("\n" + line.substr(is_wanted ? 0 : 1) + "\n") != facts.npos;
    EXPECT_EQ(is_found, is_wanted) << line << " in" << facts;
  }
}

Position at(const Session& session, std::string_view name, uint32_t node = 0) {
  return {session.document.module().find_all(name).at(0), node};
}

std::string names(const Session& session, const std::vector<Position>& positions) {
  std::string text;
  for (Position position : positions) {
    text += (text.empty() ? "" : " ") + position_text(session.document.module(), position);
  }
  return text;
}

const std::string kLess = R"(
less {
  x = f32[] parameter(0)
  y = f32[] parameter(1)
  ROOT below = pred[] compare(x, y), direction=LT
}
less_of_pairs {
  k0 = f32[] parameter(0)
  k1 = f32[] parameter(1)
  w0 = f32[] parameter(2)
  w1 = f32[] parameter(3)
  ROOT key_below = pred[] compare(k0, k1), direction=LT
})";

// An entry computation with two arrays and an index at hand.
std::string entry(const std::string& body) {
  return "\nENTRY main {\n a = f32[4] parameter(0)\n b = f32[4] parameter(1)\n"
         " i = s32[] parameter(2)\n" +
         body + "\n}\n";
}

// A loop over a pair, whose body returns a tuple of `first`, `second` or `changed`.
std::string loop(const std::string& results) {
  return R"(
body {
  state = (f32[4], f32[4]) parameter(0)
  first = f32[4] get-tuple-element(state), index=0
  second = f32[4] get-tuple-element(state), index=1
  changed = f32[4] negate(first)
  ROOT next = (f32[4], f32[4]) tuple()" +
         results + R"()
}
test {
  tested = (f32[4], f32[4]) parameter(0)
  ROOT go = pred[] constant(false)
})";
}

std::string run_loop(const std::string& initial) {
  return "start = (f32[4], f32[4]) tuple(" + initial +
         ")\n ROOT loop = (f32[4], f32[4]) while(start), condition=test, body=body";
}

const std::string kBranches = R"(
keep {
  ROOT kept = f32[4] parameter(0)
}
flip {
  flipping = f32[4] parameter(0)
  ROOT flipped = f32[4] negate(flipping)
})";
const std::string kChoice =
    "chosen = f32[4] conditional(i, a, b), branch_computations={keep, flip}\n";

TEST(Dataflow, TuplesAndCopiesPassOnTheirElements) {
  const std::string text = entry(R"(
    inner = (f32[4], f32[4]) tuple(a, b)
    outer = ((f32[4], f32[4]), s32[]) tuple(inner, i)
    shallow = ((f32[4], f32[4]), s32[]) copy(outer)
    part = (f32[4], f32[4]) get-tuple-element(shallow), index=0
    deep = f32[4] copy(a)
    cast = f32[2,2] bitcast(b))");
  for (FactKind kind : {kDataflow, kSsa, kPointsTo}) {
    expect_facts(text, kind,
                 {"shallow{}: shallow{}", "shallow{0,1}: b{}", "part{}: inner{}", "part{0}: a{}",
                  "deep{}: deep{}", "cast{}: b{}"});
  }
}

TEST(Dataflow, ALoopMergesOnlyWhatChanges) {
  const std::string text = loop("changed, second") + entry(run_loop("a, b"));
  expect_facts(text, kDataflow,
               {"loop{0}: a{} changed{}", "first{}: a{} changed{}", "loop{1}: b{}"});
  expect_facts(text, kSsa, {"loop{0}: loop{0}", "first{}: state{0}", "tested{1}: b{}"});
  expect_facts(text, kPointsTo, {"loop{1}: loop{1}", "second{}: state{1}"});
  expect_facts(text, kAlias, {"a{} changed{} loop{0} state{0} tested{0}", "b{}"});
}

TEST(Dataflow, SwappingOneDefinitionWithItselfNeedsNoPhi) {
  expect_facts(loop("second, first") + entry(run_loop("a, a")), kSsa,
               {"loop{0}: a{}", "first{}: a{}"});
  expect_facts(loop("second, first") + entry(run_loop("a, b")), kSsa, {"loop{0}: loop{0}"});
}

TEST(Dataflow, APhiPassesThroughALoopThatLeavesItAlone) {
  expect_facts(kBranches + loop("changed, second") + entry(kChoice + run_loop("a, chosen")), kSsa,
               {"loop{1}: chosen{}", "second{}: chosen{}"});
}

TEST(Dataflow, APhiThatIsSwappedWithItselfKeepsItsPhisAsInXla) {
  expect_facts(kBranches + loop("second, first") + entry(kChoice + run_loop("chosen, chosen")),
               kSsa, {"first{}: state{0}", "loop{1}: loop{1}"});
}

TEST(Dataflow, BranchesMeetInAPhi) {
  const std::string text = kBranches + entry(kChoice);
  expect_facts(text, kDataflow, {"chosen{}: a{} flipped{}", "flipping{}: b{}"});
  expect_facts(text, kSsa, {"chosen{}: chosen{}", "kept{}: a{}"});
  expect_facts(text, kAlias, {"a{} chosen{} flipped{}", "b{}"});
}

TEST(Dataflow, AComputationOfTwoBranchesSeesTheFirstOperandAsInXla) {
  expect_facts(
      kBranches + entry("c = f32[4] conditional(i, a, b), branch_computations={keep, keep}"),
      kDataflow, {"kept{}: a{}", "c{}: a{}"});
}

TEST(Dataflow, CallersMeetInAUnionWhichALoopTies) {
  const std::string calls =
      "one = f32[4] call(a), to_apply=keep\n two = f32[4] call(b), to_apply=keep\n";
  expect_facts(kBranches + entry(calls), kSsa, {"kept{}: a{} b{}", "one{}: a{} b{}"});
  expect_facts(kBranches + entry(calls), kAlias, {"a{}", "b{}"});
  const std::string looped =
      kBranches + loop("first, second") + entry(calls + "c = f32[4] abs(a)\n" + run_loop("one, c"));
  expect_facts(looped, kSsa, {"first{}: state{0}", "second{}: c{}"});
  expect_facts(looped, kAlias, {"a{} b{} loop{0} state{0} tested{0}"});
}

TEST(Dataflow, CallsUnderAFusionBindNoParameters) {
  const std::string text = kBranches + R"(
fused {
  given = f32[4] parameter(0)
  ROOT inner = f32[4] call(given), to_apply=keep
})" + entry("f = f32[4] fusion(a), kind=kLoop, calls=fused");
  expect_facts(text, kDataflow, {"given{}: given{}", "inner{}: kept{}", "f{}: f{}"});

  const Session session(text);
  const Module& module = session.document.module();
  const CallGraph& calls = session.analyses.call_graph();
  EXPECT_FALSE(calls.is_sequential(module.find_computation("keep")));
  EXPECT_TRUE(calls.is_sequential(module.find_computation("flip")));
  EXPECT_TRUE(calls.is_fused(module.find_computation("fused")));
  EXPECT_FALSE(calls.is_fused(module.find_computation("keep")));
  ASSERT_EQ(calls.call_sites(module.entry()).size(), 1);
  EXPECT_EQ(calls.call_sites(module.entry())[0], at(session, "f").instruction);
}

TEST(Dataflow, AsynchronousPairsCarryOperandAndResult) {
  const std::string text = kBranches + entry(R"(
    copying = (f32[4], f32[4], u32[]) copy-start(a)
    copied = f32[4] copy-done(copying)
    gathering = (f32[4], f32[8]) all-gather-start(a), dimensions={0}, replica_groups={{0,1}}
    gathered = f32[8] all-gather-done(gathering)
    moving = (f32[4], f32[4]) collective-permute-start(a), source_target_pairs={{0,1}}
    moved = f32[4] collective-permute-done(moving)
    begun = ((f32[4]), f32[4], u32[]) async-start(b), calls=flip
    ended = f32[4] async-done(begun))");
  expect_facts(text, kDataflow,
               {"copying{1}: a{}", "copied{}: copying{0}", "gathering{0}: a{}",
                "gathered{}: gathering{1}", "moving{0}: a{}", "moved{}: moving{1}",
                "begun{0,0}: b{}", "flipping{}: b{}", "ended{}: flipped{}"});
  expect_facts(text, kPointsTo,
               {"copied{}: copying{0}", "gathered{}: gathered{}", "ended{}: begun{1}"});
}

TEST(PointsTo, SendForwardsItsOperandAndRecvDoneItsData) {
  const std::string text = entry(R"(
    after = token[] after-all()
    send = (f32[4], u32[], token[]) send(a, after), channel_id=1
    sent = token[] send-done(send), channel_id=1
    recv = (f32[4], u32[], token[]) recv(after), channel_id=2
    received = (f32[4], token[]) recv-done(recv), channel_id=2)");
  for (FactKind kind : {kDataflow, kPointsTo}) {
    expect_facts(text, kind,
                 {"send{}: send{}", "send{0}: a{}", "sent{}: sent{}", "received{0}: recv{0}",
                  "received{1}: received{1}"});
  }
}

TEST(PointsTo, SendAndRecvWithoutTokens) {
  const Session session(sample("legacy/send_recv.hlo"));
  expect_facts(session.document.text(), kPointsTo,
               {"send{0}: value{}", "received{}: recv{0}", "sent{}: sent{}"});
  const Analyses& analyses = session.analyses;
  EXPECT_EQ(names(session, analyses.buffer_aliases(at(session, "value"))), "value{} send{0}");
  EXPECT_EQ(names(session, analyses.buffer_aliases(at(session, "recv", 1))), "recv{0} received{}");
  for (const char* name : {"send", "sent", "recv", "received"}) {
    EXPECT_FALSE(analyses.is_ambiguous(at(session, name).instruction));
    EXPECT_TRUE(analyses.is_distinct(at(session, name).instruction));
  }
}

TEST(PointsTo, TupleSelectIsAmbiguous) {
  const Session session(sample("legacy/tuple_select.hlo"));
  for (FactKind kind : {kDataflow, kSsa, kPointsTo}) {
    expect_facts(session.document.text(), kind, {"picked{}: picked{}", "picked{0}: a{} b{}"});
  }
  EXPECT_TRUE(session.analyses.is_ambiguous(at(session, "picked").instruction));
  EXPECT_EQ(names(session, session.analyses.buffer_aliases(at(session, "b"))),
            "b{} right{0} picked{0}");
}

TEST(PointsTo, ARepeatedElementIsNotDistinct) {
  const Session session(entry("twice = (f32[4], f32[4]) tuple(a, a)"));
  EXPECT_FALSE(session.analyses.is_distinct(at(session, "twice").instruction));
  EXPECT_FALSE(session.analyses.is_ambiguous(at(session, "twice").instruction));
}

TEST(PointsTo, ASliceMarkedInPlaceDefinesNoBuffer) {
  const Session session(entry(R"(
    view = f32[2] slice(a), slice={[1:3]}, frontend_attributes={hlod_in_place="true"}
    plain = f32[2] slice(a), slice={[1:3]})"));
  for (FactKind kind : {kDataflow, kSsa, kPointsTo}) {
    expect_facts(session.document.text(), kind, {"view{}: a{}", "plain{}: plain{}"});
  }
  expect_facts(session.document.text(), kAlias, {"!view{}", "a{}", "plain{}"});
  EXPECT_EQ(names(session, session.analyses.buffer_aliases(at(session, "a"))), "a{} view{}");
  EXPECT_TRUE(session.analyses.buffer_aliases(at(session, "view")).empty());
}

TEST(Dataflow, ALoopOnInfeedWithoutTokens) {
  expect_facts(sample("legacy/infeed_condition.hlo"), kSsa,
               {"base{}: init{0}", "total{}: state{1}", "again{}: again{}"});
}

TEST(PointsTo, AnAsynchronousResultIsTheOperandThatItIsDeclaredToAlias) {
  const std::string start = "start = ((f32[4]), f32[4], s32[]) negate-start(a)";
  const std::string done = "\n done = f32[4] negate-done(start)";
  expect_facts(entry(start + done), kPointsTo, {"done{}: start{1}"});
  expect_facts(entry(start + ", output_to_operand_aliasing={{1}: (0, {})}" + done), kPointsTo,
               {"done{}: a{}"});
}

TEST(Alias, OperationsInPlaceJoinOperandAndResult) {
  expect_facts(entry(R"(
    written = f32[4] dynamic-update-slice(a, b, i)
    both = (f32[4], f32[4]) custom-call(a, b), custom_call_target="f", output_to_operand_aliasing={{0}: (1, {})})"),
               kAlias, {"a{} written{}", "both{0} b{}", "both{1}"});
}

TEST(Alias, AMarkedSortJoinsEachOperandWithItsOutput) {
  const std::string sort =
      "s = (f32[4], f32[4]) sort(a, b), dimensions={0}, to_apply=less_of_pairs";
  expect_facts(kLess + entry(sort), kAlias, {"a{}", "s{0}"});
  expect_facts(kLess + entry(sort + R"(, frontend_attributes={hlod_in_place="true"})"), kAlias,
               {"a{} s{0}", "b{} s{1}"});
}

TEST(Alias, TheHeaderJoinsInputAndOutput) {
  expect_facts("HloModule m, input_output_alias={ {}: (1, {}, may-alias) }" +
                   entry("ROOT sum = f32[4] add(a, b)"),
               kAlias, {"a{}", "b{} sum{}"});
}

const std::string kNestedUpdate = R"(
inner {
  target = f32[4] parameter(0)
  update = f32[4] parameter(1)
  zero = s32[] constant(0)
  ROOT written = f32[4] dynamic-update-slice(target, update, zero)
}
outer {
  p = f32[4] parameter(0)
  q = f32[4] parameter(1)
  nested = f32[4] fusion(q, p), kind=kLoop, calls=inner
  other = f32[4] reverse(p), dimensions={0}
  ROOT pair = (f32[4], f32[4]) tuple(other, nested)
})" + entry("f = (f32[4], f32[4]) fusion(a, b), kind=kLoop, calls=outer");

TEST(Alias, AFusionIsInPlaceAsItsBodyIsAndFollowsEditsToIt) {
  expect_facts(kNestedUpdate, kAlias, {"b{} f{1}", "a{}", "nested{} q{}"});
  Session session(kNestedUpdate);
  const Analyses& analyses = session.analyses;
  EXPECT_EQ(analyses.in_place().pairs(at(session, "f").instruction),
            (std::vector<InPlacePair>{{.output = 2, .operand = 1}}));
  session.replace("(target, update, zero)", "(update, target, zero)");
  EXPECT_EQ(names(session, analyses.buffer(at(session, "f", 2))), "a{} f{1}");
  EXPECT_EQ(analyses.buffer_id(at(session, "a")), analyses.buffer_id(at(session, "f", 2)));
  EXPECT_NE(analyses.buffer_id(at(session, "b")), analyses.buffer_id(at(session, "f", 2)));
}

TEST(Uses, AreTheReadersAndTheRootsThatPassAValueOn) {
  const Session session(loop("changed, second") + entry(run_loop("a, b")));
  const Analyses& analyses = session.analyses;
  const auto use = [&](const char* user, uint32_t operand, uint32_t node) {
    return ValueUse{at(session, user).instruction, operand, node};
  };
  EXPECT_EQ(names(session, analyses.positions_of(at(session, "b"))),
            "state{1} second{} next{1} tested{1} b{} start{1} loop{1}");
  EXPECT_EQ(analyses.uses(at(session, "b")), (std::vector{use("next", 1, 0), use("loop", 0, 2)}));
  EXPECT_EQ(analyses.uses(at(session, "state", 1)), std::vector{use("changed", 0, 0)});
  EXPECT_TRUE(analyses.is_phi(at(session, "state", 1)));
  EXPECT_FALSE(analyses.is_phi(at(session, "state", 2)));
  EXPECT_TRUE(analyses.values(at(session, "state", 3)).empty());
}

TEST(Sharing, ElementwiseUsersOfTheSameShape) {
  expect_facts(entry(R"(
    k = f32[4] constant({1, 2, 3, 4})
    sum = f32[4] add(a, k)
    narrow = f16[4] convert(a)
    back = f32[4] reverse(a), dimensions={0}
    written = f32[4] dynamic-update-slice(a, b, i))"),
               kSharing,
               {"a{} -> sum{}", "!k{} -> sum{}", "!a{} -> narrow{}", "!a{} -> back{}",
                "a{} -> written{}", "!b{} -> written{}"});
}

TEST(Sharing, ASortTakesOnlyWhatIsItsAloneAndNeverCrosswise) {
  const std::string sort = "s = f32[4] sort(a), dimensions={0}, to_apply=less\n";
  expect_facts(kLess + entry(sort), kSharing, {"a{} -> s{}"});
  expect_facts(kLess + entry(sort + "sum = f32[4] add(s, a)"), kSharing, {"!a{} -> s{}"});
  expect_facts(
      kLess + entry("s = (f32[4], f32[4]) sort(a, a), dimensions={0}, to_apply=less_of_pairs"),
      kSharing, {"!a{} -> s{0}", "!a{} -> s{1}"});
  const Session session(sample("legacy/plain_sort.hlo"));
  EXPECT_EQ(session.analyses.facts(kSharing), "keys{} -> sorted{0}\nvalues{} -> sorted{1}\n");
  EXPECT_TRUE(session.analyses.can_share(at(session, "keys"), at(session, "sorted", 1)));
  EXPECT_FALSE(session.analyses.can_share(at(session, "keys"), at(session, "sorted", 2)));
}

TEST(Sharing, ALoopFusionTakesWhatItReadsElementByElement) {
  expect_facts(kNestedUpdate, kSharing, {"b{} -> f{0}", "b{} -> f{1}", "!a{} -> f{0}"});
}

TEST(Sharing, AProductAccumulatesIntoItsAddend) {
  expect_facts(R"(
fused {
  factor = f32[2,2] parameter(0)
  addend = f32[2,2] parameter(1)
  product = f32[2,2] dot(factor, factor), lhs_contracting_dims={1}, rhs_contracting_dims={0}
  ROOT sum = f32[2,2] add(product, addend)
}
ENTRY main {
  a = f32[2,2] parameter(0)
  b = f32[2,2] parameter(1)
  ROOT f = f32[2,2] fusion(a, b), kind=kOutput, calls=fused
})",
               kSharing, {"b{} -> f{}", "!a{} -> f{}"});
}

TEST(Sharing, ACallTakesWhatOnlyItsElementwiseRootReads) {
  Session session(kBranches + entry("c = f32[4] call(a), to_apply=flip"));
  EXPECT_TRUE(session.analyses.can_share(at(session, "a"), at(session, "c")));
  session.replace("negate(flipping)", "reverse(flipping), dimensions={0}");
  EXPECT_FALSE(session.analyses.can_share(at(session, "a"), at(session, "c")));
}

TEST(BrokenModules, WhatDoesNotFitDefinesItsOwnValue) {
  const Session session(entry(R"(
    pair = (f32[4], f32[4]) tuple(a, b)
    beyond = f32[4] get-tuple-element(pair), index=2
    short = (f32[4], (f32[4])) tuple(a, b, a)
    broken = (f32[4], f32[4]) tuple(a, nowhere)
    part = f32[4] get-tuple-element(broken), index=1)"));
  EXPECT_EQ(names(session, session.analyses.values(at(session, "beyond"))), "beyond{}");
  EXPECT_EQ(names(session, session.analyses.values(at(session, "short", 1))), "a{}");
  EXPECT_EQ(names(session, session.analyses.points_to(at(session, "short", 3))), "short{1,0}");
  EXPECT_EQ(names(session, session.analyses.ssa_values(at(session, "part"))), "broken{1}");
}

}  // namespace
}  // namespace hlod::test
