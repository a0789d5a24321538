// Elements as bits, as text and in .npy files.
#include <gtest/gtest.h>

#include <cmath>

#include "ir/core/element_codec.h"
#include "ir/eval/comparison.h"
#include "ir/eval/npy.h"
#include "ir/eval/sample_values.h"
#include "ir/syntax/literal_text.h"
#include "ir/syntax/shape_parser.h"
#include "tests/unit/ir/eval/helpers.h"

namespace hlod::test {
namespace {

using enum ElementType;
using namespace std::string_literals;

std::vector<ElementType> types_between(ElementType first, ElementType last) {
  std::vector<ElementType> types;
  for (int i = static_cast<int>(first); i <= static_cast<int>(last); ++i)
    types.push_back(static_cast<ElementType>(i));
  return types;
}

Literal parse(std::string_view shape, std::string_view text) {
  Cursor cursor(text);
  return parse_literal(cursor, parse_shape(shape));
}

std::string print(const Literal& literal) {
  std::string text;
  append_literal(text, literal);
  return text;
}

TEST(ElementCodec, RoundsEveryNarrowFloatToNearestEven) {
  for (const ElementType type : types_between(kF4E2M1FN, kF16)) {
    SCOPED_TRACE(name_of(type));
    for (uint64_t bits = 0; bits < float_format(type).largest_finite_bits(); ++bits) {
      const double value = decode_float(type, bits),
                   tie = (value + decode_float(type, bits + 1)) / 2;
      ASSERT_EQ(encode_float(type, value), bits);
      ASSERT_EQ(encode_float(type, std::nextafter(tie, 0)), bits);
      ASSERT_EQ(encode_float(type, std::nextafter(tie, INFINITY)), bits + 1);
      ASSERT_EQ(encode_float(type, tie), type == kF8E8M0FNU ? bits + 1 : bits + bits % 2);
    }
  }
}

TEST(ElementCodec, KnowsTheRangeOfEachFormat) {
  struct Row {
    ElementType type;
    double largest, overflow;
  };
  for (const Row row : std::initializer_list<Row>{{kF4E2M1FN, 6, 6},
                                                  {kF8E3M4, 15.5, INFINITY},
                                                  {kF8E4M3, 240, INFINITY},
                                                  {kF8E4M3FN, 448, NAN},
                                                  {kF8E4M3B11FNUZ, 30, NAN},
                                                  {kF8E4M3FNUZ, 240, NAN},
                                                  {kF8E5M2, 57344, INFINITY},
                                                  {kF8E5M2FNUZ, 57344, NAN},
                                                  {kF8E8M0FNU, 0x1p127, NAN},
                                                  {kBF16, 0x1.fep127, INFINITY},
                                                  {kF16, 65504, INFINITY}}) {
    EXPECT_EQ(decode_float(row.type, float_format(row.type).largest_finite_bits()), row.largest);
    const double overflow = decode_float(row.type, encode_float(row.type, 2 * row.largest));
    EXPECT_TRUE(std::isnan(row.overflow) ? std::isnan(overflow) : overflow == row.overflow)
        << name_of(row.type);
  }
}

TEST(LiteralText, PrintsAsXlaDoes) {
  for (const auto& [shape, text, printed] : std::initializer_list<std::array<std::string_view, 3>>{
           {"pred[]", "1", "true"},
           {"pred[2]", "{true false}", "{1, 0}"},
           {"u64[]", "18446744073709551615", "18446744073709551615"},
           {"f32[5]", "{0.1, 1e10, 16777217, -0, 1e-400}", "{0.1, 1e+10, 16777216, -0.0, 0}"},
           {"f32[4]", "{-inf, -nan, nan(0x1), nan(0x400000)}", "{-inf, -nan, nan(0x1), nan}"},
           {"f64[]", "0.30000000000000004", "0.30000000000000004"},
           {"bf16[]", "0.1", "0.1001"},
           {"f16[]", "0.1", "0.099976"},
           {"f8e4m3fnuz[]", "nan", "-nan"},
           {"c64[1]", "{(1.0,-2)}", "{(1, -2)}"},
           {"s32[2,2]", "{{1,2},{3,4}}", "{ { 1, 2 }, { 3, 4 } }"},
           {"s32[2,1]", "{{1},{2}}", "{ {1}, {2} }"},
           {"s32[0,2]", "{}", "{  }"},
           {"s32[1,1,1,1]", "{{{{7}}}}", "{ { /*i0=0*/ { /*i1=0*/ {7} } } }"},
           {"(s32[], (f32[9], ()))", "(1, ({ ... }, ()))", "( 1, ( {...}, (  ) ) )"},
           {"f32[1000000000000]", "{...}", "{...}"}}) {
    EXPECT_EQ(print(parse(shape, text)), printed);
  }
}

TEST(LiteralText, LocatesWhatIsWrong) {
  for (const auto& [shape, text, where, message] :
       std::initializer_list<std::array<std::string_view, 4>>{
           {"s8[2]", "{1, 128}", "128", "s8 holds -128 to 127"},
           {"u4[]", "-1", "-1", "u4 holds 0 to 15"},
           {"s32[]", "18446744073709551615", "18446744073709551615", "out of range"},
           {"s64[]", "99999999999999999999", "99999999999999999999", "out of range"},
           {"f16[]", "65520", "65520", "f16 holds -65504 to 65504"},
           {"f64[]", "1e999", "1e999", "out of range"},
           {"f16[]", "nan(0x400)", "nan(0x400)", "from 0x1 to 0x3ff"},
           {"f8e4m3fn[]", "nan(0x1)", "nan(0x1)", "has no payload"},
           {"s32[]", "1.5", "1", "expected an integer"},
           {"f32[]", "true", "true", "expected a number"},
           {"s32[2,2]", "{{1, 2}, {3}}", "{3}",
            "dimension 1 of s32[2,2] has 2 elements, but the constant has 1"},
           {"s32[1]", "{1, 2}", "2", "has more"},
           {"f32[1000000000000]", "{1}", "{1}", "has fewer"},
           {"token[]", "0", "0", "cannot have the shape"}}) {
    try {
      parse(shape, text);
      ADD_FAILURE() << text;
    } catch (const SyntaxError& error) {
      EXPECT_TRUE(text.substr(error.span.begin).starts_with(where)) << text;
      expect_contains(error.what(), message);
    }
  }
}

TEST(Literal, SurvivesTextAndNpyInEveryType) {
  Random random(0);
  for (const ElementType type : types_between(kPred, kC128)) {
    const Literal array = sample_value(Shape::array(type, {20, 10}), Sampling::kMixed, random);
    EXPECT_TRUE(parse(array.shape().text(), print(array)) == array) << name_of(type);
    EXPECT_TRUE(read_npy(write_npy(array), type) == array) << name_of(type);
  }
}

std::string npy(const std::string& header, const std::string& data, char version = 1) {
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + data;
}

TEST(Npy, ReadsEveryVersionAndOrder) {
  const std::string data = "\0\1\0\2\0\3\0\4\0\5\0\6"s;
  for (const char version : {'\1', '\2', '\3'}) {
    const std::string file =
        npy("{\"shape\": (2L, 3), 'fortran_order': True, 'descr': '>i2'}\n", data, version);
    EXPECT_EQ(summarize(read_npy(file, kS16)), "s16[2,3] { { 1, 3, 5 }, { 2, 4, 6 } }");
    for (size_t size = 0; size < file.size(); ++size)
      EXPECT_THROW(read_npy(file.substr(0, size), kS16), Error);
  }
  EXPECT_EQ(summarize(read_npy(npy("{'descr': '|V1', 'shape': ()}", "\x0f"), kS4)), "s4[] -1");
}

// The descriptors are those that NumPy writes for ml_dtypes' arrays, and for views of them as void.
TEST(Npy, TakesVoidItemsOnlyForTypesThatNumpyLacks) {
  const auto read = [](const std::string& items, const std::string& data, ElementType type) {
    return summarize(read_npy(npy("{'descr': '" + items + "', 'shape': ()}", data), type));
  };
  EXPECT_EQ(read("<V2", "\x80?", kBF16), "bf16[] 1");
  EXPECT_EQ(read("<f1", "<", kF8E5M2), "f8e5m2[] 1");
  EXPECT_EQ(read("|V1", "<", kF8E5M2), "f8e5m2[] 1");
  EXPECT_EQ(read("<V1", "8", kF8E4M3FN), "f8e4m3fn[] 1");
  EXPECT_EQ(read("<V1", "(", kF6E2M3FN), "f6e2m3fn[] -1");
  EXPECT_EQ(read("|V1", "\xff", kS4), "s4[] -1");
  for (const ElementType type : {kF16, kS16, kU16})
    expect_error([&] { read("<V2", "\x80?", type); }, "as bf16 is saved");
  for (const ElementType type : {kPred, kS8, kU8})
    expect_error([&] { read("<V1", "8", type); }, "its items are \"V1\"");
  for (const ElementType type : {kF8E4M3FN, kF8E5M2FNUZ, kF4E2M1FN})
    expect_error([&] { read("<f1", "<", type); }, "as f8e5m2 is saved");
  for (const ElementType type : {kS4, kU4, kF4E2M1FN, kF6E3M2FN})
    expect_error([&] { read("<V1", "\xb8", type); }, "the byte 0xb8");
  expect_error([&] { read("<V1", "8", kF8E5M2); }, "another 8-bit type");
  expect_error([&] { read("<i4", "1234", kF32); }, "f32 needs");
  EXPECT_NO_THROW(read("|V4", "1234", kF32));
}

TEST(Npy, NamesWhatIsWrong) {
  for (const auto& [file, message] : std::initializer_list<std::array<std::string, 2>>{
           {"1, 2, 3", "not an .npy file"},
           {"PK\3\4", ".npz archive"},
           {npy("{}", "", 4), "version 4"},
           {npy("{'descr': '<f4'}", ""), "lacks"},
           {npy("{'descr': '<f4', 'shape': (-1,)}", ""), "negative"},
           {npy("{'descr': [('a', '<f4')], 'shape': ()}", ""), "records"},
           {npy("{'descr': '<f8', 'shape': ()}", "12345678"),
            "its items are \"f8\", but f32 needs \"f4\""},
           {npy("{'descr': '<f4', 'shape': (1000000000000,)}", "1234"),
            "promises 4000000000000 bytes"}}) {
    const std::string& bytes = file;
    expect_error([&] { read_npy(bytes, kF32); }, message);
  }
}

}  // namespace
}  // namespace hlod::test
