#include "ir/syntax/literal_text.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "ir/core/element_codec.h"
#include "ir/core/limits.h"

namespace hlod {
namespace {

// Reads a number at the cursor with std::from_chars, which does not care how much text follows.
template <typename Number, typename... Base>
std::errc read_number(Cursor& cursor, Number& value, Base... base) {
  const std::string_view text = cursor.text();
  const auto [end, error] = std::from_chars(text.data() + cursor.token_start(),
                                            text.data() + text.size(), value, base...);
  cursor.seek(end - text.data());
  return error;
}

class ArrayParser {
 public:
  ArrayParser(Cursor& cursor, const Shape& shape)
      : cursor_(cursor),
        literal_(shape),
        type_(component_type(shape.type())),
        width_(byte_width(type_)) {}

  Literal parse() && {
    parse_from(0);
    return std::move(literal_);
  }

 private:
  void parse_from(int64_t dimension) {
    const Shape& shape = literal_.shape();
    if (dimension == shape.rank()) return parse_element();
    const size_t begin = cursor_.token_start();
    const int64_t size = shape.dimension(dimension);
    const auto expectation = [&] {
      return absl::StrCat("dimension ", dimension, " of ", shape.text_without_layout(), " has ",
                          size, size == 1 ? " element" : " elements");
    };
    cursor_.expect('{');
    int64_t count = 0;
    for (; !cursor_.eat('}'); ++count) {
      if (count == size) {
        if (cursor_.at_end() || cursor_.peek() == ')') cursor_.fail_expected("'}'");
        cursor_.fail(expectation() + ", but the constant has more");
      }
      parse_from(dimension + 1);
      cursor_.eat(',');  // XLA does without.
    }
    if (count < size)
      cursor_.fail(begin, absl::StrCat(expectation(), ", but the constant has ", count));
  }

  void parse_element() {
    if (!is_complex(literal_.shape().type())) {
      return store(is_float(type_) ? parse_float() : parse_integer());
    }
    cursor_.expect('(');
    store(parse_float());
    cursor_.expect(',');
    store(parse_float());
    cursor_.expect(')');
  }

  void store(uint64_t bits) { store_bits(literal_.bytes().data(), width_, next_++, bits); }

  uint64_t parse_integer() {
    const size_t begin = cursor_.token_start();
    const bool is_pred = type_ == ElementType::kPred;
    if (is_pred && cursor_.eat_word("true")) return 1;
    if (is_pred && cursor_.eat_word("false")) return 0;
    int64_t negative = 0;
    uint64_t positive = 0;
    const std::errc error =
        cursor_.peek() == '-' ? read_number(cursor_, negative) : read_number(cursor_, positive);
    if (error == std::errc::invalid_argument || is_name_part(cursor_.peek_raw())) {
      cursor_.seek(begin);
      cursor_.fail_expected(is_pred ? "true or false" : "an integer");
    }
    // As in XLA, the 64-bit types take each other's range.
    const uint64_t bits = positive | static_cast<uint64_t>(negative);
    const int64_t value = wrap_integer(type_, bits);
    const bool fits = is_pred || width_ == 8 ||
                      (static_cast<uint64_t>(value) == bits && (value < 0) == (negative < 0));
    if (error != std::errc() || !fits) {
      fail_range(begin, absl::StrCat(lowest_integer(type_), " to ",
                                     static_cast<uint64_t>(highest_integer(type_))));
    }
    return value;
  }

  uint64_t parse_float() {
    const size_t begin = cursor_.token_start();
    const bool negative = cursor_.eat('-');
    if (cursor_.peek_raw() == 'n' && cursor_.eat_word("nan")) return parse_nan(begin, negative);
    if (cursor_.peek_raw() == 'i' && cursor_.eat_word("inf")) {
      return encode_float(type_, negative ? -INFINITY : INFINITY);
    }
    const bool is_number = is_digit(cursor_.peek_raw()) || cursor_.peek_raw() == '.';
    cursor_.seek(begin);
    double value = 0;
    const std::errc error = is_number ? read_number(cursor_, value) : std::errc::invalid_argument;
    if (error == std::errc::invalid_argument || is_name_part(cursor_.peek_raw())) {
      cursor_.seek(begin);
      cursor_.fail_expected("a number");
    }
    // from_chars does not say whether the number was too large or too small.
    if (error != std::errc())
      value = std::strtod(std::string(cursor_.since(begin)).c_str(), nullptr);
    const uint64_t bits = encode_float(type_, value);
    if (!std::isfinite(value) || !std::isfinite(decode_float(type_, bits))) {
      const double largest = decode_float(type_, float_format(type_).largest_finite_bits());
      const bool is_signed = float_format(type_).specials != FloatFormat::kExponentOnly;
      fail_range(begin,
                 absl::StrCat(is_signed ? -largest : decode_float(type_, 0), " to ", largest));
    }
    return bits;
  }

  // What may follow `nan`: a payload such as `(0x7f)`.
  uint64_t parse_nan(size_t begin, bool negative) {
    const uint64_t bits = encode_float(type_, negative ? -NAN : NAN);
    if (cursor_.peek_raw() != '(') return bits;
    cursor_.expect("(0x");
    uint64_t payload = 0;
    if (read_number(cursor_, payload, 16) == std::errc::invalid_argument) {
      cursor_.fail_expected("hexadecimal digits");
    }
    cursor_.expect(')');
    const FloatFormat& format = float_format(type_);
    if (format.specials != FloatFormat::kIeee) {
      cursor_.fail(begin,
                   absl::StrCat("a NaN of ", std::string(name_of(type_)), " has no payload"));
    }
    if (payload == 0 || payload > format.mantissa_mask()) {
      fail_range(begin,
                 absl::StrCat("NaN payloads from 0x1 to 0x", absl::Hex(format.mantissa_mask())));
    }
    return (bits & ~format.mantissa_mask()) | payload;
  }

  [[noreturn]] void fail_range(size_t begin, const std::string& range) const {
    constexpr size_t kShown = 40;
    cursor_.fail(begin,
                 absl::StrCat(std::string(cursor_.since(begin).substr(0, kShown)),
                              " is out of range: ", std::string(name_of(type_)), " holds ", range));
  }

  Cursor& cursor_;
  Literal literal_;
  ElementType type_;  // Of a component.
  int width_;
  int64_t next_ = 0;
};

bool eat_elision(Cursor& cursor) {
  Cursor ahead = cursor;
  if (!ahead.eat('{') || ahead.peek() != '.' || !ahead.eat("...")) return false;
  ahead.expect('}');
  cursor = ahead;
  return true;
}

// Keeps a short text from making us allocate a huge array.
void check_length(Cursor cursor, const Shape& shape) {
  constexpr int64_t kHarmless = 4096;
  if (shape.element_count() <= kHarmless) return;
  const size_t begin = cursor.token_start();
  if (cursor.peek() != '{') cursor.fail_expected("'{'");
  if (std::ssize(cursor.bracketed()) < shape.element_count()) {
    cursor.fail(begin, absl::StrCat(shape.text_without_layout(), " has ", shape.element_count(),
                                    " elements, but the constant has fewer"));
  }
}

Literal parse_tuple(Cursor& cursor, const Shape& shape) {
  std::vector<Literal> elements;
  cursor.expect('(');
  for (const Shape& element : shape.elements()) {
    if (!elements.empty()) cursor.expect(',');
    elements.push_back(parse_literal(cursor, element));
  }
  cursor.expect(')');
  return Literal::tuple(std::move(elements));
}

using Digits = std::array<char, 32>;

std::string_view format_general(Digits& digits, double value, int precision) {
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value,
                                       std::chars_format::general, precision)
                             .ptr};
}

// The digits that always survive reading if they do this time, or else those that identify it.
template <typename Float>
void append_wide_float(std::string& out, Float value) {
  Digits digits;
  const std::string_view brief =
      format_general(digits, value, std::numeric_limits<Float>::digits10);
  Float read = 0;
  std::from_chars(brief.data(), brief.data() + brief.size(), read);
  out += read == value ? brief
                       : format_general(digits, value, std::numeric_limits<Float>::max_digits10);
}

void append_float(std::string& out, ElementType type, uint64_t bits) {
  const FloatFormat& format = float_format(type);
  const double value = decode_float(type, bits);
  if (std::isnan(value)) {
    out += std::signbit(value) ? "-nan" : "nan";
    const uint64_t payload = bits & format.mantissa_mask();
    if (format.specials == FloatFormat::kIeee && payload != format.quiet_bit()) {
      absl::StrAppend(&out, "(0x", absl::Hex(payload), ")");
    }
  } else if (value == 0 && std::signbit(value)) {
    out += "-0.0";  // XLA prints `-0`, but reads that as the integer zero.
  } else if (type == ElementType::kF32) {
    append_wide_float(out, static_cast<float>(value));
  } else if (type == ElementType::kF64) {
    append_wide_float(out, value);
  } else {
    Digits digits;
    const int identifying_digits = 2 + (format.mantissa_bits + 1) * 301 / 1000;  // log10(2)
    out += format_general(digits, value, identifying_digits);
  }
}

// `next` counts the elements that are printed.
void append_array(std::string& out, const Literal& literal, int64_t dimension, int64_t position,
                  int64_t& next) {
  const int64_t rank = literal.shape().rank();
  if (dimension == rank) return append_element(out, literal, next++);
  const int64_t size = literal.shape().dimension(dimension);
  const bool is_innermost = dimension == rank - 1;
  const bool is_spaced = !is_innermost || (rank > 1 && size > 1);
  out += '{';
  if (!is_innermost && rank > 3 && dimension > 0) {
    absl::StrAppend(&out, " /*i", dimension - 1, "=", position, size > 0 ? "*/ " : "*/");
  } else if (is_spaced) {
    out += ' ';
  }
  for (int64_t i = 0; i < size; ++i) {
    if (i > 0) out += ", ";
    append_array(out, literal, dimension + 1, i, next);
  }
  out += is_spaced ? " }" : "}";
}

}  // namespace

Literal parse_literal(Cursor& cursor, const Shape& shape) {
  if (eat_elision(cursor)) return Literal::elided(shape);
  if (shape.is_tuple()) return parse_tuple(cursor, shape);
  if (shape.is_unrecognized()) return Literal::as_written(shape, std::string(cursor.raw_value()));
  if (!shape.is_array() || shape.has_unbounded_dimension()) {
    cursor.fail("a constant cannot have the shape " + shape.text_without_layout());
  }
  check_length(cursor, shape);
  return ArrayParser(cursor, shape).parse();
}

Literal parse_unbraced_literal(Cursor& cursor, const Shape& shape) {
  std::string text;
  append_literal(text, parse_literal(cursor, Shape::scalar(shape.type())));
  Literal literal = Literal::as_written(shape, std::move(text));
  return shape.element_count() > limits::kUnbracedConstant ? literal : expand_literal(literal);
}

Literal expand_literal(const Literal& literal) {
  const Shape& shape = literal.shape();
  if (literal.written_text().empty() || !shape.is_array()) return literal;
  if (shape.element_count() > static_cast<int64_t>(limits::kFileBytes) / byte_width(shape.type())) {
    throw Error("a constant of " + shape.text_without_layout() + " takes more than 2 GiB");
  }
  Cursor cursor(literal.written_text());
  const Literal first = parse_literal(cursor, Shape::scalar(shape.type()));
  Literal expanded(shape);
  std::ranges::copy(first.bytes(), expanded.bytes().begin());
  return expanded;
}

void append_element(std::string& out, const Literal& array, int64_t i) {
  const ElementType type = array.shape().type();
  const std::byte* data = array.bytes().data();
  if (is_float(type)) {
    append_float(out, type, load_bits(data, byte_width(type), i));
  } else if (is_complex(type)) {
    const ElementType half = component_type(type);
    out += '(';
    append_float(out, half, load_bits(data, byte_width(half), 2 * i));
    out += ", ";
    append_float(out, half, load_bits(data, byte_width(half), 2 * i + 1));
    out += ')';
  } else if (type == ElementType::kPred && array.shape().rank() == 0) {
    out += array.integer(i) != 0 ? "true" : "false";
  } else if (type == ElementType::kU64) {
    absl::StrAppend(&out, static_cast<uint64_t>(array.integer(i)));
  } else {
    absl::StrAppend(&out, array.integer(i));
  }
}

void append_literal(std::string& out, const Literal& literal) {
  const Shape& shape = literal.shape();
  if (literal.elements().empty() && literal.is_elided()) {
    out += literal.written_text().empty() ? "{...}" : literal.written_text();
  } else if (shape.is_tuple()) {
    out += "( ";
    for (const Literal& element : literal.elements()) {
      if (&element != literal.elements().data()) out += ", ";
      append_literal(out, element);
    }
    out += " )";
  } else if (shape.is_array()) {
    int64_t next = 0;
    append_array(out, literal, 0, 0, next);
  } else {
    out += name_of(shape.type());
  }
}

}  // namespace hlod
