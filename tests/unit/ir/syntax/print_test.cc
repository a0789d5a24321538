#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include "ir/document/document.h"
#include "ir/syntax/printer.h"
#include "tests/support/documents.h"

namespace hlod::test {
namespace {

// Each NAME.hlo in tests/data/syntax has beside it NAME.printed, which is what XLA prints for it.
constexpr const char* kSamples[] = {"annotations", "arrays",  "async",       "calls",
                                    "collectives", "effects", "elementwise", "linear_algebra"};

// With the codes of the diagnostics, one to a line, ahead of the module.
std::string printed(std::string text) {
  const Document document(std::move(text));
  std::string out;
  for (const Diagnostic& diagnostic : document.diagnostics()) out += diagnostic.code + "\n";
  return out + print_module(document.module());
}

// The lines of the instructions, without the module's and the computations'.
std::string printed_body(const std::string& body) {
  std::istringstream lines(printed("ENTRY e {\n" + body + "\n}"));
  std::string out;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("  ")) out += line.substr(2) + "\n";
  }
  return out;
}

class Sample : public testing::TestWithParam<const char*> {
 protected:
  const std::string source_ = sample(std::string("syntax/") + GetParam() + ".hlo");
  const std::string expected_ = sample(std::string("syntax/") + GetParam() + ".printed");
};
INSTANTIATE_TEST_SUITE_P(Syntax, Sample, testing::ValuesIn(kSamples),
                         [](const auto& test) { return test.param; });

TEST_P(Sample, PrintsAsXlaDoes) { EXPECT_EQ(printed(source_), expected_); }

TEST_P(Sample, PrintedTextIsAFixedPoint) { EXPECT_EQ(printed(expected_), expected_); }

TEST_P(Sample, ReadsTheSameHoweverItWasSaved) {
  EXPECT_EQ(printed(absl::StrReplaceAll(source_, {{"\n", "\r\n"}})), expected_);
  EXPECT_EQ(printed(absl::StrReplaceAll(source_, {{"  ", "\t"}})), expected_);
  EXPECT_EQ(printed(absl::StrReplaceAll(source_, {{"\n", " // CHECK: {{.*}} = \"\n"}})), expected_);
  EXPECT_EQ(printed("\xEF\xBB\xBF" + source_.substr(0, source_.size() - 1)), expected_);
}

TEST_P(Sample, EachInstructionPrintsToTextThatCanReplaceIt) {
  const Document original(source_);
  const Module& module = original.module();
  for (const InstructionId id : module.instructions(module.entry())) {
    if (module[id].name.empty()) continue;
    Document edited(source_);
    const std::string text = (module.is_root(id) ? "ROOT " : "") + print_instruction(module, id);
    edited.replace(original.span_of(id).value(), text);
    EXPECT_EQ(printed(edited.text()), expected_) << text;
  }
}

// All that the text has to know of such an opcode is in its row.
bool is_plain_elementwise(Opcode opcode) {
  const OpcodeInfo& row = info(opcode);
  return row.is(OpcodeInfo::kElementwise) &&
         std::ranges::none_of(row.attributes, &AttributeRule::required);
}

TEST(Print, KnowsEveryElementwiseOpcodeByItsRow) {
  for (int i = 0; i < kOpcodeCount; ++i) {
    const auto opcode = static_cast<Opcode>(i);
    if (!is_plain_elementwise(opcode)) continue;
    std::string operation = "%y = f32[] " + std::string(name_of(opcode)) + "(%x";
    for (int operand = 1; operand < info(opcode).arity; ++operand) operation += ", %x";
    EXPECT_EQ(printed_body("x = f32[] parameter(0)\n" + operation + ")"),
              "%x = f32[] parameter(0)\nROOT " + operation + ")\n");
  }
}

TEST(Samples, HaveEveryOpcodeAndAttribute) {
  std::set<Opcode> opcodes;
  std::string all_text;
  for (const std::string name : kSamples) {
    const Document document(sample("syntax/" + name + ".hlo"));
    all_text += document.text();
    for (const ComputationId computation : document.module().computations()) {
      for (const InstructionId id : document.module().instructions(computation)) {
        opcodes.insert(document.module()[id].opcode);
      }
    }
  }
  for (const auto& file : std::filesystem::directory_iterator("tests/data/newer")) {
    all_text += text_of(file.path());
  }
  for (int i = 0; i < static_cast<int>(Opcode::kTupleSelect); ++i) {
    const auto opcode = static_cast<Opcode>(i);
    EXPECT_TRUE(opcodes.contains(opcode) || is_plain_elementwise(opcode)) << name_of(opcode);
  }
  for (int i = 0; i < static_cast<int>(Attr::kOpaqueOpcode); ++i) {
    const std::string key(name_of(static_cast<Attr>(i)));
    EXPECT_NE(all_text.find(" " + key + "="), std::string::npos) << key;
  }
}

TEST(Print, KeepsWhatIsNewerThanWeAre) {
  EXPECT_EQ(printed(R"(HloModule m, mood={a, "b"}
c { p = f32[] parameter(0) }
ENTRY e {
  x = f32[] parameter(0), colour={red, "}"}, metadata={op_name="x" weight=3}
  y = f32[] teleport(x), dimensions={ 0 }, to_apply=c, metadata={op_name="y"}
})"),
            R"(unknown-attribute
unknown-attribute
unknown-opcode
HloModule m, entry_computation_layout={(f32[])->f32[]}, mood={a, "b"}

%c (p: f32[]) -> f32[] {
  ROOT %p = f32[] parameter(0)
}

ENTRY %e (x: f32[]) -> f32[] {
  %x = f32[] parameter(0), colour={red, "}"}, metadata={op_name="x" weight=3}
  ROOT %y = f32[] teleport(%x), dimensions={ 0 }, to_apply=c, metadata={op_name="y"}
}

)");
}

TEST(Read, NamesWhatPastingLeftInTheText) {
  const std::pair<std::string, std::string> cases[] = {
      {"\x1B[1m", "colour code"}, {"\xC2\xA0", "no-break space"}, {"é", "not ASCII"}};
  for (const auto& [stray, cause] : cases) {
    const Document document("ENTRY e { x = " + stray + "f32[] parameter(0) }");
    EXPECT_NE(document.diagnostics().at(0).message.find(cause), std::string::npos) << cause;
  }
}

TEST(Print, KeepsOlderFormsLoadable) {
  EXPECT_EQ(printed_body(R"(x = f32[2] infeed()
s = f32[2] sort(x), dimensions={0}
less = pred[2] less-than(x, s)
o = () outfeed(less))"),
            R"(%x = f32[2]{0} infeed()
%s = f32[2]{0} sort(%x), dimensions={0}
%less = pred[2]{0} compare(%x, %s), direction=LT
ROOT %o = () outfeed(%less), outfeed_shape=pred[2]{0}
)");
}

TEST(Print, KeepsAnElidedConstantElided) {
  EXPECT_EQ(printed_body("c = f32[1000000000000] constant({...})"),
            "ROOT %c = f32[1000000000000]{0} constant({...})\n");
}

TEST(Print, RenamesWhatXlaReserves) {
  EXPECT_EQ(printed_body("%f32 = f32[] constant(1)\n__x = f32[] abs(%f32)"),
            "%f32_ = f32[] constant(1)\nROOT %a_x = f32[] abs(%f32_)\n");
}

TEST(Print, TakesOneValueForAnArraysFirstElement) {
  EXPECT_TRUE(printed("ENTRY e { c = s32[3] constant(7) }").starts_with("partial-constant\n"));
  EXPECT_EQ(printed_body("c = s32[3] constant(7)"), "ROOT %c = s32[3]{0} constant({7, 0, 0})\n");
  EXPECT_TRUE(printed_body("c = s32[1000000000000] constant(7)").ends_with("constant(7)\n"));
}

TEST(Print, GivesTransfersTheShapeThatTheirOperandsFix) {
  const std::string body = R"(t = token[] after-all()
s = (f32[], token[]) send(f32[] constant(1), t)
d = () send-done(s))";
  EXPECT_TRUE(printed("ENTRY e {" + body + "}").starts_with("ignored-shape\nignored-shape\nHlo"));
  EXPECT_TRUE(printed_body(body).ends_with(
      "%s = (f32[], u32[], token[]) send(%constant.anon, %t)\nROOT %d = token[] send-done(%s)\n"));
}

TEST(Print, KeepsAModuleThatTheHeaderQuotes) {
  const std::string header =
      R"(HloModule m, entry_computation_layout={()->f32[]}, origin_recovery_table={
  {"a"} : {"b"},
  "
    ENTRY %recover (p: f32[]) -> f32[] {
      ROOT %p = f32[] parameter(0)
    }
  "
}
)";
  EXPECT_TRUE(printed(header + "ENTRY e { b = f32[] constant(0) }").starts_with(header));
}

// XLA prints `outer` first here, and then cannot read its own text.
TEST(Print, PutsABranchBeforeAnotherThatCallsIt) {
  const std::string text = printed(R"(inner { x = f32[] parameter(0) }
outer { x = f32[] parameter(0) y = f32[] call(x), to_apply=inner }
ENTRY e {
  x = f32[] parameter(0)
  c = f32[] conditional(pred[] constant(true), x, x), true_computation=outer, false_computation=inner
})");
  EXPECT_LT(text.find("%inner ("), text.find("%outer ("));
}

// XLA prints them twice, and cannot read that either.
TEST(Print, GivesAStartsFrontendAttributesOnce) {
  EXPECT_TRUE(printed_body(R"(x = f32[] parameter(0)
s = ((f32[]), f32[]) negate-start(x), frontend_attributes={a="1"})")
                  .ends_with("negate-start(%x), frontend_attributes={a=\"1\"}\n"));
}

// `subtract-start(%x, %y)` would say x - y.
TEST(Print, UsesNoSugarThatWouldChangeTheMeaning) {
  const std::string text = printed(R"(swapped {
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  d = f32[] subtract(b, a)
}
ENTRY e {
  x = f32[] parameter(0)
  y = f32[] parameter(1)
  start = ((f32[], f32[]), f32[]) async-start(x, y), calls=swapped
  done = f32[] async-done(start)
})");
  EXPECT_NE(text.find("async-start(%x, %y), calls=%swapped"), std::string::npos) << text;
}

TEST(Print, NeedsNoStackForLongChains) {
  constexpr int kLength = 50'000;
  std::string text = "c0 { x = f32[] parameter(0) }\n";
  for (int i = 1; i <= kLength; ++i) {
    text += "c" + std::to_string(i) +
            " {\n x = f32[] parameter(0)\n y = f32[] call(x), to_apply=c" + std::to_string(i - 1) +
            "\n}\n";
  }
  EXPECT_TRUE(
      printed(text).ends_with("ROOT %y.49999 = f32[] call(%x.50000), to_apply=%c49999\n}\n\n"));
}

TEST(Printing, SharedAttributesPrintAsEachInstructionNeeds) {
  const Document document(R"(main {
  %f = f32[] parameter(0)
  %s = s32[] parameter(1)
  %a = pred[] compare(%f, %f), direction=LT, type=FLOAT
  %b = pred[] compare(%s, %s), direction=LT, type=FLOAT
  %c = f32[] negate(%f), sharding={replicated}
  %d = (f32[], s32[]) parameter(2), sharding={replicated}
  %e = f32[] parameter(3), sharding={replicated}
})");
  const std::string text = print_module(document.module());
  for (const char* line :
       {"compare(%f, %f), direction=LT\n", "compare(%s, %s), direction=LT, type=FLOAT\n",
        "parameter(2), sharding={{replicated}, {replicated}}\n",
        "parameter(3), sharding={replicated}\n"}) {
    EXPECT_NE(text.find(line), std::string::npos) << line << " in " << text;
  }
}

}  // namespace
}  // namespace hlod::test
