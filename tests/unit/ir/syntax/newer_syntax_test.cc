// What XLA's text has gained lately, and what it may gain next.
#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "ir/document/document.h"
#include "ir/syntax/attribute_parser.h"
#include "ir/syntax/attributes/replica_groups.h"
#include "ir/syntax/literal_text.h"
#include "ir/syntax/printer.h"
#include "tests/support/documents.h"

namespace hlod::test {
namespace {

std::vector<std::string> diagnostic_codes(const Document& document) {
  std::vector<std::string> codes;
  for (const Diagnostic& each : all_diagnostics(document)) codes.push_back(each.code);
  return codes;
}

const Instruction& entry_root(const Module& module) { return module[module[module.entry()].root]; }

TEST(NewerSyntax, SamplesVerifyAndPrintWithEveryAttribute) {
  for (const auto& file : std::filesystem::directory_iterator("tests/data/newer")) {
    SCOPED_TRACE(file.path());
    const Document document(text_of(file.path()));
    const Module& module = document.module();
    EXPECT_EQ(diagnostic_codes(document), std::vector<std::string>{});
    const Document printed(print_module(module));
    EXPECT_EQ(diagnostic_codes(printed), std::vector<std::string>{});
    EXPECT_EQ(print_module(printed.module()), printed.text());
    EXPECT_EQ(printed.module().instruction_count(), module.instruction_count());
    EXPECT_EQ(printed.module().header().other_attributes, module.header().other_attributes);
    for (const InstructionId id : module.instructions(module.entry())) {
      for (const Attribute& attribute : module[id].attributes) {
        EXPECT_NE(printed.text().find("=" + attribute.text()), std::string::npos)
            << attribute.text();
      }
    }
  }
}

TEST(NewerSyntax, WhatIsUnknownIsKeptAndWarnedOfOnce) {
  const std::pair<std::string, std::string> cases[] = {
      {"pred[2]{0} compare(%p, %p), direction=SIDEWAYS", "unknown-value"},
      {"f32[2]{0} negate(%p), sharding={torus[2,2], [{'x'}]}", "unknown-value"},
      {"f32[2]{0} negate(%p), sharding={mesh['x'=2], [{'x'}], striped={'x'}}", "unknown-value"},
      {"f32[8]{0} all-gather(%p), dimensions={0}, replica_groups=ring[4] {0}", "unknown-value"},
      {"f32[2]{0} negate(%p), mood=calm", "unknown-attribute"},
      {"f12e5m6[2]{0:S(1)} convert(%p)", "unknown-type"},
      {"f12e5m6[2]{0} constant({1.5, nar})", "unknown-type"},
      {"f32[2]{0:Q(3)} copy(%p)", "unknown-layout"},
  };
  for (const auto& [operation, code] : cases) {
    SCOPED_TRACE(operation);
    const Document document(absl::StrCat("ENTRY e {\n  %p = f32[2] parameter(0)\n  %a = ",
                                         operation, "\n  %b = ", operation, "\n}\n"));
    EXPECT_EQ(diagnostic_codes(document), std::vector{code});
    EXPECT_EQ(document.diagnostics().at(0).severity, Severity::kWarning);
    EXPECT_TRUE(has_unknown_parts(entry_root(document.module())));
    EXPECT_NE(print_module(document.module()).find("%b = " + operation + "\n"), std::string::npos);
  }
}

TEST(NewerSyntax, AnUnknownTypeIsAsWideAsItsNameSays) {
  const Document document("ENTRY e { p = (f12e5m6[10], s3[10], posit[10]) parameter(0) }");
  EXPECT_EQ(entry_root(document.module()).shape.byte_size(), 20 + 10 + 10);
}

TEST(NewerSyntax, MeshGroupsRunAlongTheirAxes) {
  const std::pair<const char*, std::vector<Ints>> cases[] = {
      {"mesh['x'=2,'y'=3] {'y'}", {{0, 1, 2}, {3, 4, 5}}},
      {"mesh['x'=2,'y'=3] {'x'}", {{0, 3}, {1, 4}, {2, 5}}},
      {"mesh['x'=2,'y'=2] {'y','x'}", {{0, 2, 1, 3}}},
      {"mesh['x'=2] {}", {{0}, {1}}},
      {"mesh['x'=8] {'x':(2)2}", {{0, 2}, {1, 3}, {4, 6}, {5, 7}}},
      {"mesh['x'=8] {'x':(4)2,'x':(1)2}", {{0, 4, 1, 5}, {2, 6, 3, 7}}},
      {"mesh['x'=2,'y'=2], device_ids=([2,2]T(1,0)) {'y'}", {{0, 2}, {1, 3}}},
      {"mesh['x'=2,'y'=2], device_ids=(3,1,0,2) {'x'}", {{3, 0}, {1, 2}}},
  };
  for (const auto& [text, expected] : cases) {
    Attributes attributes;
    attributes.set(parse_attribute(text, Attr::kReplicaGroups));
    const ReplicaGroups groups = replica_groups_of(attributes);
    EXPECT_EQ(groups.text(), text);
    EXPECT_EQ(groups.expand(), expected) << text;
    EXPECT_EQ(groups.count(), std::ssize(expected)) << text;
    EXPECT_EQ(groups.size(), std::ssize(expected[0])) << text;
  }
}

TEST(NewerSyntax, TupleElementsPrintAsInstructions) {
  const Document document("ENTRY e {\n p = (s32[], (f32[2])) parameter(0)\n n = negate(%p#1#0)\n}");
  EXPECT_TRUE(print_module(document.module()).ends_with(R"(
  %p_1 = (f32[2]{0}) get-tuple-element(%p), index=1
  %p_1_0 = f32[2]{0} get-tuple-element(%p_1), index=0
  ROOT %n = f32[2]{0} negate(%p_1_0)
}

)"));
}

TEST(NewerSyntax, StackFramesPrintInTheOrderOfTheirFirstUse) {
  const std::string location = " {file_name_id=1 function_name_id=1 line=";
  const std::string columns = " end_line=0 column=0 end_column=0}\n";
  const std::string names = "FileNames\n1 \"a.py\"\n\nFunctionNames\n1 \"f\"\n\nFileLocations\n";
  const Document document(absl::StrCat(names, 1, location, 10, columns, 2, location, 20, columns, 3,
                                       location, 30, columns, R"(
StackFrames
1 {file_location_id=1 parent_frame_id=1}
2 {file_location_id=2 parent_frame_id=1}
3 {file_location_id=3 parent_frame_id=3}
4 {file_location_id=1 parent_frame_id=5}

ENTRY e {
  a = f32[] parameter(0), metadata={op_name="stack_frame_id=1" stack_frame_id=3}
  b = f32[] negate(a), metadata={op_name="circle" stack_frame_id=4}
  c = f32[] negate(b), metadata={stack_frame_id=9}
})"));
  const std::string text = print_module(document.module());
  EXPECT_EQ(text.substr(text.find("FileNames")),
            absl::StrCat(names, 1, location, 20, columns, 2, location, 30, columns, R"(
StackFrames
1 {file_location_id=1 parent_frame_id=1}
2 {file_location_id=2 parent_frame_id=2}


ENTRY %e (a: f32[]) -> f32[] {
  %a = f32[] parameter(0), metadata={op_name="stack_frame_id=1" stack_frame_id=2}
  %b = f32[] negate(%a), metadata={op_name="circle"}
  ROOT %c = f32[] negate(%b)
}

)"));
}

TEST(NewerSyntax, FaultsSayWhatTheyPutInDoubt) {
  const std::pair<std::string, Impact> cases[] = {
      {"(f32[4], f32[]) all-gather(v, s), replica_groups={{0,1}}, dimensions={0}",
       Impact::kArithmetic},
      {"f32[2] negate(v), sharding={devices=[2,2]<=[4]}", Impact::kDevices},
      {"f32[3] negate(v)", Impact::kDataflow},
      {"f32[2] get-tuple-element(v), index=0", Impact::kDataflow},
  };
  for (const auto& [operation, impact] : cases) {
    const Document document("e { v = f32[2] parameter(0) s = f32[] parameter(1) r = " + operation +
                            " }");
    EXPECT_EQ(all_diagnostics(document).at(0).impact, impact) << operation;
  }
}

TEST(Constants, ALargeOneWrittenAsOneValueKeepsIt) {
  const Document document("ENTRY e { c = f32[70000] constant(7.0) }");
  EXPECT_TRUE(print_module(document.module()).ends_with("constant(7)\n}\n\n"));
  const Literal literal = expand_literal(*entry_root(document.module()).literal);
  EXPECT_EQ(literal.real(0), 7);
  EXPECT_EQ(literal.real(69'999), 0);
}

TEST(Constants, ANegativeZeroPrintsSoThatXlaReadsIt) {
  const Document document(
      "ENTRY e { c = (f32[2], bf16[], c64[]) constant(({-0, 0}, -0, (-0, -0))) }");
  EXPECT_NE(print_module(document.module()).find("( {-0.0, 0}, -0.0, (-0.0, -0.0) )"),
            std::string::npos);
}

}  // namespace
}  // namespace hlod::test
