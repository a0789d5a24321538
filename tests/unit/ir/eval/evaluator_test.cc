#include "ir/eval/evaluator.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <set>

#include "ir/eval/comparison.h"
#include "ir/syntax/literal_text.h"
#include "tests/support/random_module.h"
#include "tests/unit/ir/eval/helpers.h"

namespace hlod::test {
namespace {

// A comment in or after an instruction says what it gives: `// = exactly`, `// ~ roughly`, or
// `// ! part of the error`.
void check_case(Module& module, InstructionId id, char kind, std::string_view expectation) {
  SCOPED_TRACE(module[id].name.view());
  module.set_root(module.entry(), id);
  const auto run = [&] { return evaluate(module, module.entry(), {}, {.steps = 100'000}); };
  if (kind == '!') return expect_error(run, expectation);
  Cursor cursor(expectation);
  const Literal expected = parse_literal(cursor, module[id].shape);
  EXPECT_EQ(describe_difference({expected}, {run()}, kind == '~' ? 1e-5 : 0), std::nullopt);
}

void check_file(const std::string& path, std::set<Opcode>& covered) {
  SCOPED_TRACE(path);
  const auto document = verified(text_of(path));
  Module& module = document->module();
  const std::string text = document->text();
  int cases = 0;
  for (const InstructionId id : module.instructions(module.entry())) {
    covered.insert(module[id].opcode);
    const size_t begin = document->span_of(id)->begin;
    const size_t end = module.next(id) ? document->span_of(module.next(id))->begin : text.size();
    for (const char kind : {'=', '~', '!'}) {
      const size_t at = text.find(std::string("// ") + kind + " ", begin);
      if (at >= end) continue;
      check_case(module, id, kind,
                 std::string_view(text).substr(at + 5, text.find('\n', at) - at - 5));
      ++cases;
    }
  }
  EXPECT_GT(cases, 0);
}

TEST(Evaluator, GivesTheKnownValuesForEveryOpcode) {
  std::set<Opcode> covered = {Opcode::kParameter};
  for (const auto& file : std::filesystem::directory_iterator("tests/unit/ir/eval/cases"))
    check_file(file.path(), covered);
  for (int i = 0; i < static_cast<int>(Opcode::kOpaque); ++i) {
    EXPECT_TRUE(covered.contains(static_cast<Opcode>(i))) << name_of(static_cast<Opcode>(i));
  }
}

TEST(Evaluator, RecordsQueuesInOrderAndRepeatsThemForASeed) {
  const auto document = verified(text_of("tests/unit/ir/eval/cases/effects.hlo"));
  const Outcome outcome = run_seeded(document->module(), 1);
  std::vector<std::string> queues;
  for (const Effect& effect : outcome.effects) queues.push_back(effect.queue);
  ASSERT_EQ(queues, (std::vector<std::string>{"infeed", "outfeed", "send.1", "recv.2"}));
  EXPECT_EQ(summarize(outcome.effects[1].value), "s32[] 4");
  EXPECT_EQ(summarize(outcome.effects[2].value), "s32[] 5");
  EXPECT_EQ(run_seeded(document->module(), 1).effects, outcome.effects);
}

TEST(Evaluator, FoldsOnlyWhatItsOperandsDecide) {
  const auto document = verified(R"(ENTRY e {
    x = s32[] constant(2)
    square = s32[] multiply(x, x)
    random = s32[] rng(x, x), distribution=rng_uniform
    device = u32[] partition-id()
  })");
  const Module& module = document->module();
  const auto named = [&](const char* name) { return module.find(module.entry(), name); };
  const Literal* two = module[named("x")].literal.get();
  EXPECT_EQ(summarize(evaluate_instruction(module, named("square"), std::array{two, two})),
            "s32[] 4");
  expect_error(
      [&] {
        evaluate_instruction(module, named("random"), std::array{two, two});
      },
      "operands alone");
  expect_error([&] { evaluate_instruction(module, named("device"), {}); }, "operands alone");
  const Literal wrong(Shape::array(ElementType::kS32, {3}));
  expect_error(
      [&] {
        evaluate_instruction(module, named("square"), std::array{two, &wrong});
      },
      "%x is s32[], but its value is s32[3]");
}

TEST(Evaluator, FreesTheValuesOfALongChain) {
  Module module;
  const ComputationId entry = module.add(Computation{.name = "chain"});
  const Shape shape = Shape::array(ElementType::kS32, {4});
  InstructionId last = module.add(entry, {.opcode = Opcode::kIota, .shape = shape});
  for (int i = 0; i < 200'001; ++i)
    last = module.add(entry, {.opcode = Opcode::kNegate, .shape = shape, .operands = {last}});
  module.set_root(entry, last);
  EXPECT_EQ(summarize(evaluate(module, entry, {}, {.bytes = 32})), "s32[4] {0, -1, -2, -3}");
  expect_error([&] { evaluate(module, entry, {}, {.bytes = 31}); }, "above the memory limit of 31");
}

TEST(Evaluator, ReportsAllItsSteps) {
  const auto document = verified(R"(ENTRY e {
    i = s32[50000] iota(), iota_dimension=0
    ROOT n = s32[50000] negate(i)
  })");
  const Module& module = document->module();
  int64_t steps = 0;
  EvaluationContext context({.on_progress = [&](int64_t more) { steps += more; }});
  evaluate(module, module.entry(), {}, context);
  EXPECT_GT(steps, 10'000);
  EXPECT_EQ(steps, static_cast<int64_t>(context.budget().steps_spent()));
}

TEST(Evaluator, RefusesCallsNestedPastTheLimit) {
  const auto nested = [](int depth) {
    Module module;
    const Shape shape = Shape::scalar(ElementType::kU32);
    Instruction instruction{.opcode = Opcode::kReplicaId, .shape = shape};
    for (int i = 0; i <= depth; ++i) {
      const ComputationId computation = module.add(Computation{});
      module.set_root(computation, module.add(computation, instruction));
      instruction = {.opcode = Opcode::kCall, .shape = shape, .callees = {computation}};
    }
    return evaluate(module, module.last_computation(), {});
  };
  EXPECT_EQ(summarize(nested(1000)), "u32[] 0");
  expect_error([&] { nested(20'000); }, "calls nest more than 1000 deep");
}

TEST(RandomModule, VerifiesRunsAndCoversItsOpcodes) {
  std::set<Opcode> seen;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    const auto document = verified(random_module(seed));
    const Module& module = document->module();
    EXPECT_EQ(run_seeded(module, seed).result.shape(), module[module[module.entry()].root].shape);
    for (const ComputationId computation : module.computations()) {
      for (const InstructionId id : module.instructions(computation))
        seen.insert(module[id].opcode);
    }
  }
  using enum Opcode;
  for (const Opcode opcode : {kCall, kConditional, kDot, kDynamicUpdateSlice, kGather, kOutfeed,
                              kPad, kReduceWindow, kScatter, kSort, kWhile}) {
    EXPECT_TRUE(seen.contains(opcode)) << name_of(opcode);
  }
  EXPECT_EQ(random_module(7), random_module(7));
}

}  // namespace
}  // namespace hlod::test
