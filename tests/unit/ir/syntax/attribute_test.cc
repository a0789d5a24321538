#include <gtest/gtest.h>

#include "ir/core/attribute_views.h"
#include "ir/syntax/attribute_parser.h"
#include "ir/syntax/attributes/replica_groups.h"

namespace hlod {
namespace {

using enum Attr;

struct Case {
  Attr key;
  std::string_view written, expected;
};

Attributes attributes_with(Attr key, std::string_view value) {
  Attributes attributes;
  attributes.set(parse_attribute(value, key));
  return attributes;
}

// clang-format off
constexpr Case kSpellings[] = {
    {kDimensions, "{ 1, /*two*/ 2 }", "{1,2}"},
    {kEpsilon, "1.0e-5", "1e-05"},
    {kDistribution, "RNG_NORMAL", "rng_normal"},
    {kCustomCallTarget, R"("\x41'é")", R"("A\'\303\251")"},
    {kSlice, "{[0:4:1],[1:2]}", "{[0:4], [1:2]}"},
    {kSlice, "{[0:4:2],[1:2]}", "{[0:4:2], [1:2:1]}"},
    {kPadding, "0_-1_0x2_3", "0_-1x2_3"},
    {kPadding, "0_1x2_3_4", "0_1_0x2_3_4"},
    {kWindow, "{pad=0_0x-1_1 stride=1x1 size=1x1}", "{size=1x1 pad=0_0x-1_1}"},
    {kDimLabels, "b?f_io?->fb", "b?f_io->fb"},
    {kReplicaGroups, "{{0, 1}, {}}", "{{0,1},{}}"},
    {kReplicaGroups, "[2,4]<=[2,1,4]T(0,1,2)", "[2,4]<=[8]"},
    {kReplicaGroups, "[2,4]<=[2,2,2]T(2,0,1)", "[2,4]<=[4,2]T(1,0)"},
    {kSharding, "{}", "{}"},
    {kSharding, "{device=3 maximal}", "{maximal device=3}"},
    {kSharding, R"({unknown metadata={{op_name="a"}} shard_as 2})",
     R"({unknown shard_as 2 metadata={op_name="a"}})"},
    {kSharding, "{{manual},{manual},{manual},{manual},{manual},{unreduced}}",
     "{{manual}, {manual}, {manual}, {manual}, {manual}, /*index=5*/{unreduced}}"},
    {kSharding, "{devices=[1,4]<=[4] last_tile_dim_replicate}", "{replicated}"},
    {kSharding, "{devices=[4,1]<=[4] last_tile_dim_replicate}", "{devices=[4]<=[4]}"},
    {kSharding, "{devices=[2,2]<=[4] last_tile_dims={replicated}}",
     "{devices=[2,2]<=[4] last_tile_dim_replicate}"},
    {kSharding, "{devices=[2,4]<=[2,2,2]T(2,1,0) last_tile_dim_replicate}",
     "{devices=[2,4]<=[4,2]T(1,0) last_tile_dim_replicate}"},
    {kSharding, "{devices=[2,3]<=[2,3]T(1,0) last_tile_dim_replicate}",
     "{devices=[2,3]0,1,3,2,4,5 last_tile_dim_replicate}"},
    {kSharding, "{devices=[2,3001]<=[2,3001]T(1,0) last_tile_dim_replicate}",
     "{devices=[2,3001]<=[2,3001]T(1,0) last_tile_dim_replicate}"},
    {kSharding, "{devices=[2,2,2]<=[8] last_tile_dims={replicated,manual}}",
     "{devices=[2,2,2]<=[2,2,2]T(0,2,1) last_tile_dims={manual, replicated}}"},
    {kSharding, "{devices=[1,2,2]0,1,2,3 last_tile_dims={replicated,manual}}",
     "{devices=[1,2,2]0,2,1,3 last_tile_dims={manual, replicated}}"},
    {kSharding, R"({mesh["x"=2, "y"=8] [{'0', ?}, {'y':(2)2}, {?}], replicated={'y':(1)2}})",
     "{mesh['x'=2,'y'=8], [{'x', ?}, {'y':(2)2}, {?}], replicated={'y':(1)2}}"},
    {kSharding, "{mesh['x'=2], [], unreduced=sum{'x'}}", "{mesh['x'=2], unreduced}"},
    {kSharding, "{mesh['x'=2], [{}], unreduced=max{'x'}}", "{mesh['x'=2], [{}], unreduced=max{'x'}}"},
    {kSharding, R"({mesh['x'=2], manual, metadata={op_name="a"}})",
     R"({mesh['x'=2], manual, metadata={{op_name="a"}}})"},
    {kSharding, R"({unreduced=min, metadata={{op_name="a"}}})", R"({unreduced=min metadata={op_name="a"}})"},
    {kSharding, "{mesh[], replicated}", "{mesh[], replicated}"},
    {kReplicaGroups, "mesh['x'=2,'y'=2], device_ids=([2,2]T(0,1)) {'x', 'y'}", "mesh['x'=2,'y'=2] {'x','y'}"},
    {kSparsityConfig, "{rhs={stride=1 sparsity=1x4 dimension=2}}", "{rhs={sparsity=1x4 dimension=2 stride=1}}"},
    {kMetadata, R"({source_line=2, op_type="" op_name="a" source_column=0})",
     R"({op_name="a" source_line=2})"},
    {kMetadata, R"({colour="red" op_name="a" size={1, 2}})",
     R"({op_name="a" colour="red" size={1, 2}})"},
    {kFrontendAttributes, R"({b="{\"x\":1}", a="{"})", R"({a="{",b={"x":1}})"},
    {kBackendConfig, R"({"url": "http://x/}", "open": [})", R"({"url": "http://x/}", "open": [})"},
    {kStatistics, "{visualizing_index=1, a=0.123456789}", "{visualizing_index=1,a=0.123457}"},
    {kOrigin, R"({({"a" {}},({},{"b"{0, 1}}))})", R"({({"a"}, ({}, {"b" {0,1}}))})"},
    {kOrigin, "{[synthetic_call]}", "{[synthetic_call]}"},
    {kLiteral, "(f32[2]{0} {1,2},s32[] 3)", "( f32[2]{0} {1, 2}, s32[] 3 )"},
};

// The place of the fault is between `«` and `»`.
constexpr Case kFaults[] = {
    {kDimensions, "{1,«x»}", "expected an integer"},
    {kIsStable, "«1»", "expected 'true' or 'false'"},
    {kEpsilon, "«1e60»", "out of range for f32"},
    {kKind, "«kLop»", "did you mean 'kLoop'?"},
    {kPadding, "1«x2»", "expected '_' and the high padding"},
    {kWindow, "«{size=2x2 stride=2}»", "'stride' has 1 dimensions, but its 'size' has 2"},
    {kWindow, "{size=2 «size»=2}", "'size' is given twice"},
    {kWindow, "{«step»=2}", "unknown field of a window 'step'"},
    {kDimLabels, "«b1f»_0io->b0f", "lack '0'"},
    {kDimLabels, "bf_«iio»->bf", "lack '0'"},
    {kDimLabels, "«b0f_io->b0f»", "the input has 1 spatial dimensions, the kernel 0"},
    {kSourceTargetPairs, "{«{0,1,2}»}", "expected a source and a target"},
    {kReplicaGroups, "«[8]<=[8]»", "expected replica groups as"},
    {kReplicaGroups, "«[1000000,1000000]»<=[1]", "more than 1048576 devices"},
    {kSharding, "{devices=«[2,2]0,1,2»}", "take 4 devices, but 3 are given"},
    {kSharding, "{devices=«[2,2]<=[8]»}", "take 4 devices, but 8 are given"},
    {kSharding, "{devices=[4]<=[2,2]«T(0)»}", "a permutation of the 2 dimensions"},
    {kSharding, "{devices=[4]<=[2,2]«T(1,1)»}", "a permutation of the 2 dimensions"},
    {kSharding, "{devices=«[0]»<=[0]}", "each of size 1 or more"},
    {kSharding, "«{devices=[2]0,1 last_tile_dims={manual,replicated}}»", "names 2 last tile"},
    {kSharding, "«{replicated device=1}»", "takes no devices"},
    {kSharding, "«{maximal}»", "needs one 'device='"},
    {kSharding, "{«tiled»}", "unknown part of a sharding 'tiled'"},
    {kSharding, "{mesh['x'=2], [{«'y'»}]}", "the mesh has no axis 'y'"},
    {kSharding, "{«mesh['x'=2], [{'x'}], manual={'x'}»}", "uses a part of axis 'x' twice"},
    {kSharding, "{mesh['x'=4], [{«'x':(2)4»}]}", "no proper part of an axis of size 4"},
    {kSharding, "{mesh['x'=2,«'x'»=2], replicated}", "already has an axis 'x'"},
    {kReplicaGroups, "mesh['x'=2], device_ids=«(1,1)» {}", "each of 0 to 1 once"},
    {kReplicaGroups, "mesh['x'=2], device_ids=«([4]») {}", "take 2 devices, but 4 are given"},
    {kReplicaGroups, "mesh['x'=2048,«'y'=2048»] {}", "more than 1048576 devices"},
    {kDomain, R"(«{kind="sharding", entry={manual}}»)", "an entry and an exit"},
    {kMetadata, R"({op_name="a" «op_name»="b"})", "'op_name' is given twice"},
    {kBackendConfig, R"(«{»"a": "}")", "never closed"},
};
// clang-format on

TEST(AttributeText, IsBroughtIntoPrintedForm) {
  for (const auto& [key, written, printed] : kSpellings) {
    EXPECT_EQ(parse_attribute(written, key).text(), printed);
    EXPECT_EQ(parse_attribute(printed, key).text(), printed);
  }
}

TEST(AttributeText, FaultsAreLocatedAndNamed) {
  constexpr std::string_view kOpen = "«", kClose = "»";
  for (const auto& [key, marked, message] : kFaults) {
    SCOPED_TRACE(marked);
    const Span span{marked.find(kOpen), marked.find(kClose) - kOpen.size()};
    std::string text(marked);
    text.erase(span.begin, kOpen.size()).erase(span.end, kClose.size());
    try {
      parse_attribute(text, key);
      ADD_FAILURE() << "accepted";
    } catch (const SyntaxError& error) {
      EXPECT_NE(std::string_view(error.what()).find(message), std::string::npos) << error.what();
      EXPECT_EQ(error.span.begin, span.begin);
      EXPECT_EQ(error.span.end, span.end);
    }
  }
}

TEST(AttributeText, ABracedValueCutOffAnywhereIsRefused) {
  for (const auto& [key, written, printed] : kSpellings) {
    if (!written.starts_with('{')) continue;
    for (size_t size = 0; size < written.size(); ++size) {
      EXPECT_THROW(parse_attribute(written.substr(0, size), key), SyntaxError) << written << size;
    }
  }
}

TEST(AttributeText, NestingIsLimited) {
  const std::string deep(100'000, '(');
  EXPECT_THROW(parse_attribute(deep, kLiteral), SyntaxError);
  EXPECT_THROW(parse_attribute("{" + deep, kOrigin), SyntaxError);
}

TEST(AttributeViews, DecodeGroupsInEitherNotation) {
  const std::vector<Ints> expected = {{0, 2, 4}, {1, 3, 5}};
  for (const char* text : {"{{0,2,4},{1,3,5}}", "[2,3]<=[3,2]T(1,0)"}) {
    EXPECT_EQ(replica_groups_of(attributes_with(kReplicaGroups, text)).expand(), expected);
  }
}

TEST(AttributeViews, DecodeGeometry) {
  const auto window = window_of(attributes_with(kWindow, "{size=2x3 pad=0_0x4_5 rhs_dilate=1x6}"));
  ASSERT_EQ(window.size(), 2);
  const WindowDimension& last = window[1];
  EXPECT_EQ((Ints{last.size, last.stride, last.padding_low, last.padding_high, last.base_dilation,
                  last.window_dilation, last.reversed}),
            (Ints{3, 1, 4, 5, 1, 6, 0}));

  const auto labels = convolution_dimensions_of(attributes_with(kDimLabels, "f10b_o01i->0b1f"));
  EXPECT_EQ((Ints{labels.input_batch, labels.kernel_input_feature, labels.output_feature}),
            (Ints{3, 3, 3}));
  EXPECT_EQ(labels.input_spatial, (Ints{2, 1}));
  EXPECT_EQ(labels.output_spatial, (Ints{0, 2}));
}

TEST(AttributeViews, DecodeAliases) {
  EXPECT_EQ(
      output_aliases_of(attributes_with(kOutputToOperandAliasing, "{{}:(1,{2,3}),{4}:(5,{})}")),
      (std::vector<OutputAlias>{{{}, 1, {2, 3}}, {{4}, 5, {}}}));
}

TEST(AttributeViews, TheInPlaceMarkLeavesOtherFieldsAlone) {
  const std::string others = R"({a={"hlod_in_place":["true"}, z="hlod_in_place=\"true\""})";
  Attributes attributes = attributes_with(kFrontendAttributes, others);
  const Attributes unmarked = attributes;
  EXPECT_FALSE(is_marked_in_place(attributes));
  set_marked_in_place(attributes, true);
  EXPECT_TRUE(is_marked_in_place(attributes));
  set_marked_in_place(attributes, false);
  EXPECT_EQ(attributes, unmarked);
}

}  // namespace
}  // namespace hlod
