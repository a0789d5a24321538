#include "ir/document/text_edits.h"

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "ir/document/commented_printing.h"
#include "ir/syntax/comments.h"
#include "ir/syntax/printer.h"

namespace hlod {
namespace {

constexpr std::string_view kCommented = R"(// head
HloModule m // header
// about f
f { // open
  x = f32[] parameter(0) // x
  ROOT y = f32[] add(x, /* twice */ x)
} // close
g {
  z = f32[] constant(0)
}
ENTRY main {
  p = (f32[], /* second */ f32[]) parameter(0)
  a = f32[] negate(p#0)
  b = f32[] add(p#1, /* inner */ a) // b
  ROOT t = (f32[], f32[]) tuple(
      a, // first
      b) /* tail */, metadata={op_name="//t"} // end
}
// foot
)";

class CommentedText : public testing::Test {
 protected:
  InstructionId id(std::string_view name) { return module_.find_all(name).at(0); }
  ComputationId computation(std::string_view name) { return module_.find_computation(name); }

  // Checks on the way that no comment is lost, and that the text means what the pass made.
  std::string edited() {
    std::string text = with_edits(kCommented, text_edits(document_, transaction_));
    EXPECT_EQ(find_comments(text).size(), find_comments(kCommented).size()) << text;
    EXPECT_EQ(print_module(Document(text).module()), print_module(module_)) << text;
    return text;
  }
  void expect_edited_to_have(std::string_view part) {
    const std::string text = edited();
    EXPECT_NE(text.find(part), std::string::npos) << text;
  }

  Document document_{std::string(kCommented)};
  Module& module_ = document_.module();
  Transaction transaction_{module_};
};

TEST_F(CommentedText, CommentsStayBesideTheirOperands) {
  module_.set_operand(id("t"), 0, id("b"));
  module_.set_operand(id("t"), 1, id("a"));
  expect_edited_to_have(
      "tuple(\n      b, // first\n      a) /* tail */, metadata={op_name=\"//t\"} // end\n");
}

TEST_F(CommentedText, ARemovedInstructionLeavesItsComments) {
  module_.set_operand(id("t"), 1, id("a"));
  const InstructionId element = module_[id("b")].operands[0];
  module_.remove(id("b"));
  module_.remove(element);
  module_.remove(computation("f"));
  expect_edited_to_have("// about f\n// open\n// x\n/* twice */\n // close\n");
}

TEST_F(CommentedText, AMovedComputationTakesItsCommentsAndEditsAlong) {
  module_.move(computation("f"), module_.entry());
  Instruction product = module_[id("y")];
  product.opcode = Opcode::kMultiply;
  module_.update(id("y"), product);
  expect_edited_to_have(
      "}\nf { // open\n  x = f32[] parameter(0) // x\n"
      "  ROOT y = f32[] multiply(x, /* twice */ x)\n}\n\nENTRY");
}

TEST_F(CommentedText, AnotherEntryAndAnotherThreadAreEditsInPlace) {
  Computation threaded = module_[computation("f")];
  threaded.execution_thread = "host";
  module_.update(computation("f"), threaded);
  module_.set_entry(computation("g"));
  expect_edited_to_have("}, execution_thread=\"host\" // close\nENTRY g () -> f32[] {");
}

TEST_F(CommentedText, TupleElementsStayInTheirUsers) {
  Instruction renamed = module_[id("p")];
  renamed.name = Name("state");
  module_.update(id("p"), renamed);
  const InstructionId one = module_.add(module_.entry(),
                                        {.name = Name("n"),
                                         .opcode = Opcode::kNegate,
                                         .shape = module_[id("a")].shape,
                                         .operands = {id("a")}},
                                        id("b"));
  module_.set_operand(id("b"), 1, one);
  expect_edited_to_have(
      "negate(state#0)\n  n = f32[] negate(a)\n  b = f32[] add(state#1, /* inner */ n) // b");
}

TEST_F(CommentedText, PrintingAnewKeepsThemWithTheirStatements) {
  const std::string text = print_with_comments(document_);
  EXPECT_EQ(find_comments(text).size(), find_comments(kCommented).size()) << text;
  EXPECT_EQ(print_module(Document(text).module()), print_module(module_));
  EXPECT_NE(text.find("  /* inner */\n  %b = f32[] add(%p_1, %a) // b\n"), std::string::npos)
      << text;
}

TEST(Comments, ThoseOfXlasPrinterAndTheInsideOfStringsAreNone) {
  EXPECT_EQ(find_comments(R"(f(/*index=5*/a, { /*i0=1*/ 2}), b="//", c={"u":"/*"} /*in*/)"),
            (std::vector<Span>{{53, 59}}));
}

}  // namespace
}  // namespace hlod
