#include "ir/core/transaction.h"

#include <gtest/gtest.h>

#include "ir/document/text_edits.h"
#include "ir/syntax/printer.h"

namespace hlod {
namespace {

constexpr std::string_view kText = R"(HloModule m
// Unused.
idle {
  z = f32[] constant(0)
}
// The entry.
ENTRY main {
  a = f32[] parameter(0)  // The input.
  // Negated twice.
  b = f32[] negate(a)
  c = f32[] negate(b)
  ROOT d = f32[] add(c,   a), metadata={op_name="d"}
}
)";

class Rewriting : public testing::Test {
 protected:
  InstructionId id(std::string_view name) { return module_.find(module_.entry(), name); }

  Instruction unary(std::string_view name, Opcode opcode, InstructionId operand) {
    return {.name = Name(name),
            .opcode = opcode,
            .shape = module_[operand].shape,
            .operands = {operand}};
  }

  // Checks on the way that undo restores the module, and that the text means what the pass made.
  std::string edited_text() {
    const std::string wanted = print_module(module_);
    const std::vector<TextEdit> edits = text_edits(document_, transaction_);
    transaction_.undo();
    EXPECT_EQ(print_module(module_), print_module(Document(std::string(kText)).module()));
    for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
      document_.replace(edit->span, edit->text);
    }
    EXPECT_EQ(print_module(module_), wanted);
    return document_.text();
  }

  Document document_{std::string(kText)};
  Module& module_ = document_.module();
  Transaction transaction_{module_};
};

TEST_F(Rewriting, EditsKeepCommentsAndUntouchedLines) {
  const InstructionId sine =
      module_.add(module_.entry(), unary("s", Opcode::kSine, id("a")), id("b"));
  module_.set_operand(id("d"), 0, sine);
  module_.remove(id("c"));
  module_.remove(id("b"));
  module_.remove(module_.find_computation("idle"));
  EXPECT_EQ(edited_text(), R"(HloModule m
// Unused.
// The entry.
ENTRY main {
  a = f32[] parameter(0)  // The input.
  s = f32[] sine(a)
  // Negated twice.
  ROOT d = f32[] add(s, a), metadata={op_name="d"}
}
)");
}

TEST_F(Rewriting, ANewRootAndANewComputationAreWritten) {
  const ComputationId callee = module_.add(Computation{.name = "twice"}, module_.entry());
  Instruction parameter = module_[id("a")];
  module_.set_root(callee, module_.add(callee, parameter));
  Instruction call = unary("e", Opcode::kCall, id("d"));
  call.callees = {callee};
  module_.set_root(module_.entry(), module_.add(module_.entry(), call));
  EXPECT_EQ(edited_text(), R"(HloModule m
// Unused.
idle {
  z = f32[] constant(0)
}
twice (a: f32[]) -> f32[] {
  ROOT a = f32[] parameter(0)
}

// The entry.
ENTRY main {
  a = f32[] parameter(0)  // The input.
  // Negated twice.
  b = f32[] negate(a)
  c = f32[] negate(b)
  d = f32[] add(c, a), metadata={op_name="d"}
  ROOT e = f32[] call(d), to_apply=twice
}
)");
}

TEST_F(Rewriting, ARenameReachesTheUsers) {
  module_.update(id("b"), unary("minus", Opcode::kNegate, id("a")));
  EXPECT_NE(edited_text().find("minus = f32[] negate(a)\n  c = f32[] negate(minus)"),
            std::string::npos);
}

TEST_F(Rewriting, AnOuterTransactionUndoesWhatAnInnerOneCommitted) {
  const InstructionId d = id("d");
  Transaction inner(module_);
  module_.remove(d);
  inner.commit();
  EXPECT_FALSE(module_.contains(d));
  transaction_.undo();
  EXPECT_EQ(module_[module_.entry()].root, d);
  EXPECT_EQ(module_.uses(id("a")).size(), 2);
}

TEST_F(Rewriting, UndoRestoresTheStackFrames) {
  StackFrameTables tables;
  tables.frames.resize(1);
  module_.set_stack_frames(tables);
  EXPECT_TRUE(transaction_.changed());
  transaction_.undo();
  EXPECT_TRUE(module_.stack_frames().frames.empty());
}

TEST_F(Rewriting, ParametersAreSortedAsTheyCome) {
  const ComputationId computation = module_.add(Computation{.name = "f"});
  for (const int32_t number : {2, 0, 1}) {
    module_.add(computation, {.opcode = Opcode::kParameter, .parameter_number = number});
  }
  for (const int32_t number : {0, 1, 2}) {
    EXPECT_EQ(module_[module_.parameters(computation)[number]].parameter_number, number);
  }
}

#ifdef HLOD_ASSERTIONS
using RewritingDeathTest = Rewriting;

TEST_F(RewritingDeathTest, BrokenInvariantsAssert) {
  const InstructionId b = id("b"), d = id("d");
  EXPECT_DEATH(module_.remove(b), "uses\\(id\\).empty");
  EXPECT_DEATH((module_.remove(d), module_[d]), "contains");
  EXPECT_DEATH((module_.move(d, b), transaction_.commit()), "keeps_order");
  EXPECT_DEATH((Transaction{module_}, transaction_.commit()), "transaction_ == this");
  EXPECT_DEATH((Module::SharedRead{module_}, module_.remove(d)), "shared_reads");
}
#endif

TEST_F(Rewriting, AFeedListsOnlyWhatWasTouched) {
  ChangeFeed feed(module_);
  EXPECT_EQ(feed.take().instructions.size(), 5);
  module_.set_operand(id("d"), 0, id("b"));
  const ChangeSet changes = feed.take();
  EXPECT_EQ(changes.instructions, std::vector{id("d")});
  EXPECT_EQ(changes.users_changed, (std::vector{id("c"), id("b")}));
  EXPECT_TRUE(feed.empty());
}

TEST_F(Rewriting, OrderAndNamesSurviveManyInsertionsAtOnePlace) {
  for (int i = 0; i < 5000; ++i) {
    module_.add(module_.entry(), unary(module_.unused_name("b"), Opcode::kSine, id("a")), id("b"));
  }
  uint64_t label = 0;
  for (const InstructionId instruction : module_.instructions(module_.entry())) {
    ASSERT_LT(std::exchange(label, module_.order(instruction)), module_.order(instruction));
    ASSERT_EQ(id(module_[instruction].name), instruction);
  }
}

}  // namespace
}  // namespace hlod
