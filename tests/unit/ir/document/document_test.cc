#include "ir/document/document.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include <random>

#include "ir/syntax/source_file.h"
#include "support/error.h"
#include "tests/support/rounds.h"

namespace hlod {
namespace {

constexpr std::string_view kSample = R"(// A comment.
HloModule sample, is_scheduled=true

FileNames
1 "é.py"

FunctionNames
1 "f"

FileLocations
1 {file_name_id=1 function_name_id=1 line=2 end_line=2 column=4 end_column=9}

StackFrames
1 {file_location_id=1 parent_frame_id=1}

%sum (a: f32[], b: f32[]) -> f32[] {
  %a = f32[] parameter(0)
  %b = f32[] parameter(1)
  ROOT %s = f32[] add(f32[] %a, f32[] %b), metadata={op_name="a/*b" stack_frame_id=1}
}
step {
  a = (f32[], f32[4]) parameter(0)
  /* b = f32[] constant(2)
  c = f32[] constant(3) */
  b = get-tuple-element(a), index=1
  c = f32[] reduce(b, f32[] constant(0)), dimensions={0}, to_apply=sum
  d = f32[] reduce(b, c), dimensions={0}, to_apply={
    x = f32[] parameter(0)
    y = f32[] parameter(1)
    ROOT z = f32[] call(x, y), to_apply=sum
  }
  ROOT t = tuple(d, b), control-predecessors={c}
}, execution_thread="side"
more { a = (f32[], f32[4]) parameter(0) ROOT b = pred[] constant(false) }

ENTRY %main (p: (f32[], f32[4])) -> f32[] {
  %p = (f32[], f32[4]) parameter(0)
  w = while(p), body=step,
      condition=more
  g = get-tuple-element(w), index=0
  go = ((f32[]), ()) call-start(g), to_apply=sum
  on = ((f32[], f32[]), f32[]) call-update(go, %w#0)
  ROOT %done = f32[] call-done(on)
}
)";

std::string describe(const Document& document, const Diagnostic& diagnostic) {
  const LineColumn at = document.position_of(diagnostic.where.begin);
  return std::to_string(at.line + 1) + ":" + std::to_string(at.column + 1) + " " +
         diagnostic.message;
}

void describe(std::ostream& out, const Document& document, ComputationId computation) {
  const Module& module = document.module();
  const auto where = [&](InstructionId id) { return document.locate(Anchor{id}).begin; };
  out << module[computation].name << (module.entry() == computation ? " entry " : " ")
      << module[computation].execution_thread << module.callers(computation).size() << "{\n";
  for (const InstructionId id : module.instructions(computation)) {
    const Instruction& instruction = module[id];
    out << where(id) << (module.is_root(id) ? " root " : " ") << instruction.name.view() << " "
        << instruction.shape.text() << name_of(instruction.opcode) << module.uses(id).size();
    for (const InstructionId operand : instruction.operands) out << " @" << where(operand);
    for (const InstructionId other : module.control_predecessors(id)) out << " ^" << where(other);
    for (const Attribute& attribute : instruction.attributes) out << " " << attribute.text();
    for (const ComputationId callee : instruction.callees) {
      EXPECT_LT(module.order(callee), module.order(computation));
      if (module[callee].is_implicit) describe(out, document, callee);
      out << " &" << document.locate(Anchor{.computation = callee}).begin;
    }
    out << "\n";
  }
  out << module.parameters(computation).size() << "}\n";
}

// All that a document knows, in a form that does not depend on ids.
std::string describe(const Document& document) {
  const Module& module = document.module();
  std::ostringstream out;
  out << module.header().name << module.stack_frames().frames.size() << " "
      << module.instruction_count() << " " << module.computation_count() << " "
      << document.line_count() << "\n";
  for (const ComputationId id : module.computations()) {
    if (module[id].is_implicit) continue;
    describe(out, document, id);
    out << document.span_of(id).value_or(Span{}).end << "\n";
  }
  for (const Diagnostic& diagnostic : document.diagnostics()) {
    out << describe(document, diagnostic) << "\n";
  }
  return out.str();
}

std::vector<std::string> messages(std::string_view text) {
  const Document document{std::string(text)};
  std::vector<std::string> found;
  for (const Diagnostic& diagnostic : document.diagnostics()) {
    found.push_back(describe(document, diagnostic));
  }
  return found;
}

class Editing : public testing::Test {
 protected:
  void edit(size_t begin, size_t length, const std::string& replacement) {
    const std::string before = text_;
    text_.replace(begin, length, replacement);
    document_.replace({begin, begin + length}, replacement);
    ASSERT_EQ(document_.text(), text_);
    ASSERT_EQ(describe(document_), describe(Document(text_)))
        << "replaced " << length << " at " << begin << " with [" << replacement << "] in\n"
        << before;
  }

  std::string text_;
  Document document_{""};
};

// Opening a large text parses on a second thread, and an edit never does.
TEST_F(Editing, PastingALargeDamagedTextEqualsOpeningIt) {
  std::mt19937 random(4);
  std::string large;
  while (large.size() < 150'000) large += std::string(kSample).erase(random() % kSample.size(), 3);
  edit(0, 0, large);
}

// Opening a text takes a line that differs only in its names from the first of its kind. An edit
// parses every line.
TEST_F(Editing, RepeatedLinesAreReadAsIfTheyCameFirst) {
  for (const std::string line : {
           "%a = f32[] add(%p, %p)",
           "%a = f32[] add(%p, %b)",
           "%a = f32[] add(%p, p)",
           "ROOT %a = f32[] call(%p), to_apply=%f",
           "%a = f32[] call(%p), to_apply=%b",
           "%a = f32[] while(%p), condition=%f, body=%g",
           "%a = f32[] negate(f32[2] %p)",
           "%a = f32[] negate(%p), metadata={op_name=\"%a\"}",
           "%a = negate(%p)",
           "%a = f32[] negate(%p#0)",
           "%a = f32[] negate(%p), sharding={unheard}",
           "%a = f32[] negate(%p), control-predecessors={%p}",
           "%a = f32[] negate(%p) // %a",
           "%a = f32[] negate(%p), unknown=1",
           "%a = f32[] after-all()",
           "%a = f32[] negate(%p",
           "%a = f32[] negate(%p)\n, sharding={replicated}",
           "%a = f32[] negate(%p)\r",
       }) {
    const std::string callee = " {\n%p = f32[] parameter(0)\n}\n";
    const std::string again = absl::StrReplaceAll(line, {{"%a", "%b"}});
    edit(0, text_.size(), "");
    edit(0, 0,
         absl::StrCat("%f", callee, "%g", callee, "%main {\n%p = f32[] parameter(0)\n",
                      "%n = f32[] negate(%p)\n", line, "\n", again, "\n", line, "\n}\n", again,
                      "\n"));
  }
}

TEST(Document, ImplicitComputationsKeepTheOrderOfTheText) {
  Document document(R"(main {
  p = f32[] parameter(0)
  a = ((f32[]), f32[]) negate-start(p)
  b = ((f32[]), f32[]) abs-start(p)
})");
  document.replace({document.line_start(2), document.line_start(2)}, " ");
  const Module& module = document.module();
  EXPECT_EQ(module[module[module.first_computation()].root].opcode, Opcode::kNegate);
}

TEST(Document, RepeatedLinesShareWhatTheySay) {
  const Document document("main {\n%a = f32[] constant(1)\n%b = f32[] constant(1)\n}");
  const Module& module = document.module();
  EXPECT_EQ(module[module.first(module.entry())].literal.get(),
            module[module.last(module.entry())].literal.get());
}

TEST(Document, AttributesSeenBeforeAreJudgedAgainWhereTheyStand) {
  const std::string start =
      "main {\n  p = f32[2] parameter(0)\n  a = f32[2] reverse(p), dimensions={0}\n";
  EXPECT_EQ(messages(start + "  b = f32[2] negate(p), dimensions={0}\n}"),
            std::vector<std::string>{"4:25 unknown attribute 'dimensions' of negate"});
  EXPECT_EQ(messages(start + "  b = f32[2] reverse(p), dimensions={0}\n, dimensions={0}\n}"),
            std::vector<std::string>{"5:3 the attribute 'dimensions' is given twice"});
}

TEST(Document, ReadsEveryKindOfStatement) {
  EXPECT_EQ(messages(kSample), std::vector<std::string>{});
}

TEST_F(Editing, TypingAndDeletingEachCharacterEqualsAFreshParse) {
  for (size_t i = 0; i < kSample.size(); ++i) {
    ASSERT_NO_FATAL_FAILURE(edit(i, 0, std::string(1, kSample[i])));
  }
  while (!text_.empty()) ASSERT_NO_FATAL_FAILURE(edit(0, 1, ""));
}

TEST_F(Editing, RandomEditsEqualAFreshParse) {
  const std::vector<std::string> fragments = {"}\n",
                                              "{",
                                              "/*",
                                              "*/",
                                              "\"",
                                              "\n",
                                              "\r",
                                              "\r\n",
                                              ",",
                                              "ROOT ",
                                              "ENTRY ",
                                              "%",
                                              "a",
                                              "sum",
                                              "step {\n",
                                              "%sum {\n",
                                              "  b = f32[] negate(a)\n",
                                              "HloModule x\n",
                                              "//",
                                              " ",
                                              "("};
  std::mt19937 random(7);
  const auto below = [&](size_t limit) { return random() % limit; };
  const auto line_start = [&](std::string_view text) {
    return text.rfind('\n', below(text.size() + 1)) + 1;
  };
  const auto some_lines = [&](std::string_view text, size_t begin) {
    return text.substr(begin, text.find('\n', begin + below(4) * below(80)) + 1 - begin);
  };
  for (int round = 0; round < test::rounds(2400); ++round) {
    const size_t at = below(text_.size() + 1);
    const size_t line = line_start(text_);
    const std::string pasted(some_lines(kSample, line_start(kSample)));
    switch (round % 12 == 0 ? 5 : below(5)) {
      case 0:
        edit(at, 0, fragments[below(fragments.size())]);
        break;
      case 1:
        edit(at, std::min(below(6), text_.size() - at), "");
        break;
      case 2:
        edit(line, some_lines(text_, line).size(), "");
        break;
      case 3:
        edit(line, 0, pasted);
        break;
      case 4:
        edit(line, some_lines(text_, line).size(), pasted);
        break;
      default:
        edit(0, text_.size(), std::string(kSample));
    }
    ASSERT_FALSE(HasFatalFailure()) << "round " << round;
  }
}

TEST(Document, AnEditOutOfBoundsChangesNothing) {
  Document document{std::string(kSample)};
  EXPECT_THROW(document.replace({5, kSample.size() + 1}, "x"), Error);
  EXPECT_THROW(document.replace({5, 4}, "x"), Error);
  EXPECT_EQ(document.text(), kSample);
}

TEST(Document, CountsEveryKindOfLineEnd) {
  const Document document("e {\r\n  a = f32[] constant(1)\r  b = f32[] negate(a)\n}");
  EXPECT_EQ(document.line_count(), 4);
  EXPECT_EQ(document.line(2), "  b = f32[] negate(a)");
  EXPECT_EQ(document.line_start(3), 51);
  EXPECT_EQ(document.position_of(31), (LineColumn{2, 2}));
  EXPECT_EQ(document.position_of(52), (LineColumn{3, 1}));
}

TEST(Document, SaysWhatIsWrongAndWhere) {
  const std::string constant = "  a = f32[] constant(1)\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "1:1 a module needs at least one computation"},
      {"e {\n}", "1:1 a computation needs at least one instruction"},
      {"e {\n" + constant, "3:1 the text is cut off: expected '}' before its end"},
      {"e {\n" + constant + "f {\n" + constant + "}",
       "3:1 expected '}' to close the computation ahead of this one"},
      {"e {\n" + constant + "}\n}", "4:1 this brace closes no computation"},
      {"e {\n" + constant + "}\n" + constant, "4:3 this instruction is outside any computation"},
      {"e {\n" + constant + constant + "}", "3:3 'a' is already defined"},
      {"e {\n" + constant + "}\ne {\n" + constant + "}", "4:1 'e' is already defined"},
      {"e {\n  first = f32[] constant(1)\n  b = f32[] negate(frist)\n}",
       "3:20 no instruction in this computation is named 'frist'; did you mean 'first'?"},
      {"e {\n  a = f32[] negate(b)\n  b = f32[] negate(a)\n}",
       "2:20 'b' is used before its definition; operands come first, and cannot form a cycle"},
      {"e {\n  a = f32[] call(), to_apply=e\n}", "2:30 'e' calls itself; HLO has no recursion"},
      {"e {\n  a = f32[] call(), to_apply=g\n}", "2:30 no computation is named 'g'"},
      {"e {\n" + constant + "  b = f32[] add(a)\n}", "3:13 add takes 2 operands, but has 1"},
      {"e {\n" + constant + "  b = f32[] negate(s32[] a)\n}",
       "3:26 this operand is written as s32[], but is defined as f32[]"},
      {"e {\n" + constant + "  b = pred[] compare(a, a)\n}",
       "3:14 compare needs the attribute 'direction'"},
      {"e {\n" + constant + "  b = f32[] negat(a)\n}",
       "3:13 unknown opcode 'negat'; did you mean 'negate'?"},
      {"e {\n" + constant + "  b = f32[] negate(a\n}", "4:1 expected ',' or ')', found '}'"},
      {"e () -> s32[] {\n" + constant + "}",
       "1:9 the signature promises s32[], but the root is f32[]"},
      {"e {\n  a = f32[2]{1} parameter(0)\n}",
       "2:7 the layout {1} must list each of the 1 dimensions once"},
      {"e {\n  a = f32[9999999999,9999999999] parameter(0)\n}",
       "2:7 this shape has too many elements; the limit is 2^56"},
      {"e {\n  a = " + std::string(500, '(') + "\n}", "2:136 shapes nest more than 128 deep"},
      {"HloModule a\nHloModule b\ne {\n" + constant + "}",
       "2:1 a second module needs a line `// -----` ahead of it"},
  };
  for (const auto& [text, message] : cases) EXPECT_EQ(messages(text), std::vector{message}) << text;
}

TEST(Document, NamesFormatsThatAreNotHloText) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"module @jit_f attributes {} {\n}", "StableHLO"},
      {"BZh91AY", "bzip2"},
      {"name: \"jit_f\"\n", "protobuf"},
  };
  for (const auto& [text, format] : cases) {
    ASSERT_EQ(messages(text).size(), 1);
    EXPECT_NE(messages(text)[0].find(format), std::string::npos) << messages(text)[0];
  }
}

TEST(SourceFile, SplitsOnlyBetweenModules) {
  EXPECT_EQ(split_modules("// -----\na\n// -----\r\nb\n// ------\n// -----\n"),
            (std::vector<Span>{{0, 11}, {11, 42}}));
}

}  // namespace
}  // namespace hlod
