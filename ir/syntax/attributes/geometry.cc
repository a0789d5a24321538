// Slices, padding, windows, and a convolution's dimension labels and sparsity.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>

#include "ir/syntax/attributes/values.h"

namespace hlod::attribute_text {
namespace {

// `c` only if it comes with no space before it: `1x2` is one token.
bool eat_joined(Cursor& cursor, char c) { return cursor.peek_raw() == c && cursor.eat(c); }

struct WindowField {
  std::string_view name;
  size_t width;  // Numbers for each dimension.
  int64_t usual;
};
// In the order of WindowDimension, which is also the order in print.
constexpr std::array<WindowField, 6> kWindowFields = {{
    {"size", 1, 1},
    {"stride", 1, 1},
    {"pad", 2, 0},
    {"lhs_dilate", 1, 1},
    {"rhs_dilate", 1, 1},
    {"rhs_reversal", 1, 0},
}};
using WindowNumbers = std::array<Ints, kWindowFields.size()>;

// `1x2x3`, or `0_1x2_3` for a width of two.
Ints read_window_field(Cursor& cursor, size_t width) {
  Ints numbers;
  do {
    numbers.push_back(cursor.integer());
    if (width == 1) continue;
    if (!eat_joined(cursor, '_')) cursor.fail_expected("'_' and the high padding");
    numbers.push_back(cursor.integer());
  } while (eat_joined(cursor, 'x'));
  return numbers;
}

WindowNumbers read_window_fields(Cursor& cursor) {
  WindowNumbers numbers;
  cursor.expect('{');
  while (!cursor.eat('}')) {
    const size_t begin = cursor.token_start();
    const std::string_view name = cursor.expect_word("a field of a window, or '}'");
    const auto field = std::ranges::find(kWindowFields, name, &WindowField::name);
    if (field == kWindowFields.end()) {
      std::array<std::string_view, kWindowFields.size()> known;
      std::ranges::transform(kWindowFields, known.begin(), &WindowField::name);
      fail_unknown_word(cursor, begin, "field of a window", known);
    }
    Ints& list = numbers[field - kWindowFields.begin()];
    if (!list.empty()) cursor.fail(begin, absl::StrFormat("'%s' is given twice", name));
    cursor.expect('=');
    list = read_window_field(cursor, field->width);
  }
  return numbers;
}

std::string window_text(const WindowNumbers& numbers) {
  std::string text = "{";
  for (size_t f = 0; f < numbers.size(); ++f) {
    const WindowField& field = kWindowFields[f];
    const auto is_usual = [&](int64_t n) { return f > 0 && n == field.usual; };
    if (std::ranges::all_of(numbers[f], is_usual)) continue;
    text.append(f > 0 ? " " : "").append(field.name);
    for (size_t i = 0; i < numbers[f].size(); ++i) {
      absl::StrAppend(&text, i == 0 ? "=" : i % field.width == 0 ? "x" : "_", numbers[f][i]);
    }
  }
  return text + "}";
}

// Reads the labels of one array, and appends where its two letters and then its digits stand.
// Returns how many digits there are.
size_t read_labels(Cursor& cursor, std::string_view letters, Value& value) {
  const size_t begin = cursor.offset();
  const std::string alphabet = std::string(letters) + "0123456789";
  const std::string_view rest = cursor.text().substr(begin);
  const std::string_view labels = rest.substr(0, rest.find_first_not_of(alphabet + "?"));
  cursor.seek(begin + labels.size());

  const size_t count = labels.size() - std::ranges::count(labels, '?');
  for (const char label : alphabet.substr(0, std::max(count, letters.size()))) {
    const size_t position = labels.find(label);
    if (position == std::string_view::npos) {
      cursor.fail(begin, absl::StrFormat("these dimension labels lack '%c'", label));
    }
    value.ints.push_back(static_cast<int64_t>(position));
  }
  if (count > alphabet.size()) cursor.fail(begin, "these dimension labels repeat");
  value.text += labels.substr(0, labels.find_last_not_of('?') + 1);
  return count - letters.size();
}

// `{sparsity=2x4 dimension=1 stride=1 idx=2}`. XLA 0.10.2 has no `idx`, so none is added.
Value read_operand_sparsity(Cursor& cursor) {
  static constexpr auto kFields =
      std::to_array<std::string_view>({"sparsity", "dimension", "stride", "idx"});
  Ints n = {0, 0, 0, 0, -1};
  cursor.expect('{');
  while (!cursor.eat('}')) {
    const auto field = std::ranges::find(kFields, read_choice(cursor, kFields)) - kFields.begin();
    cursor.expect('=');
    if (field == 0) {
      n[0] = cursor.integer();
      cursor.expect('x');
    }
    n[field + 1] = cursor.integer();
  }
  return {absl::StrFormat("{sparsity=%dx%d dimension=%d stride=%d%s}", n[0], n[1], n[2], n[3],
                          n[4] == -1 ? "" : absl::StrCat(" idx=", n[4])),
          n};
}

}  // namespace

// `{[0:4], [1:9:2]}`
Value read_slice(Cursor& cursor) {
  Value value{"{"};
  bool is_strided = false;
  cursor.list('{', '}', [&] {
    cursor.expect('[');
    value.ints.push_back(cursor.integer());
    cursor.expect(':');
    value.ints.push_back(cursor.integer());
    value.ints.push_back(cursor.eat(':') ? cursor.integer() : 1);
    is_strided |= value.ints.back() != 1;
    cursor.expect(']');
  });
  for (size_t i = 0; i < value.ints.size(); i += 3) {
    absl::StrAppend(&value.text, i == 0 ? "[" : ", [", value.ints[i], ":", value.ints[i + 1]);
    if (is_strided) absl::StrAppend(&value.text, ":", value.ints[i + 2]);
    value.text += ']';
  }
  value.text += '}';
  return value;
}

// `0_1x2_3_1`
Value read_padding(Cursor& cursor) {
  Value value;
  bool has_interior = false;
  do {
    value.ints.push_back(cursor.integer());
    if (!eat_joined(cursor, '_')) cursor.fail_expected("'_' and the high padding");
    value.ints.push_back(cursor.integer());
    value.ints.push_back(eat_joined(cursor, '_') ? cursor.integer() : 0);
    has_interior |= value.ints.back() != 0;
  } while (eat_joined(cursor, 'x'));
  for (size_t i = 0; i < value.ints.size(); i += 3) {
    absl::StrAppend(&value.text, i == 0 ? "" : "x", value.ints[i], "_", value.ints[i + 1]);
    if (has_interior) absl::StrAppend(&value.text, "_", value.ints[i + 2]);
  }
  return value;
}

// `{size=3x3 stride=2x2 pad=1_1x1_1}`
Value read_window(Cursor& cursor) {
  const size_t begin = cursor.token_start();
  WindowNumbers numbers = read_window_fields(cursor);
  const size_t rank = numbers[0].size();
  for (size_t f = 1; f < numbers.size(); ++f) {
    const WindowField& field = kWindowFields[f];
    if (numbers[f].empty()) numbers[f].assign(rank * field.width, field.usual);
    if (numbers[f].size() == rank * field.width) continue;
    cursor.fail(begin,
                absl::StrFormat("this window's '%s' has %d dimensions, but its 'size' has %d",
                                field.name, numbers[f].size() / field.width, rank));
  }
  for (int64_t& reversed : numbers.back()) reversed = reversed != 0 ? 1 : 0;

  Value value{window_text(numbers)};
  for (size_t d = 0; d < rank; ++d) {
    for (size_t f = 0; f < numbers.size(); ++f) {
      const size_t width = kWindowFields[f].width;
      for (size_t i = 0; i < width; ++i) value.ints.push_back(numbers[f][d * width + i]);
    }
  }
  return value;
}

// `b01f_01io->b01f`
Value read_dim_labels(Cursor& cursor) {
  const size_t begin = cursor.token_start();
  Value value;
  const size_t input = read_labels(cursor, "bf", value);
  cursor.expect('_');
  value.text += '_';
  const size_t kernel = read_labels(cursor, "io", value);
  cursor.expect("->");
  value.text += "->";
  const size_t output = read_labels(cursor, "bf", value);
  if (input != kernel || input != output) {
    cursor.fail(begin, absl::StrFormat("the input has %d spatial dimensions, the kernel %d and the "
                                       "output %d; they must agree",
                                       input, kernel, output));
  }
  return value;
}

// `{lhs={...} rhs={...}}`
Value read_sparsity(Cursor& cursor) {
  static constexpr auto kSides = std::to_array<std::string_view>({"lhs", "rhs"});
  std::array<Value, 2> sides;
  cursor.expect('{');
  while (!cursor.eat('}')) {
    const std::string_view side = read_choice(cursor, kSides);
    cursor.expect('=');
    sides[side == "lhs" ? 0 : 1] = read_operand_sparsity(cursor);
  }
  Value value{"{"};
  for (int side : {0, 1}) {
    if (sides[side].text.empty()) continue;
    value.text.append(value.ints.empty() ? "" : " ").append(kSides[side]) += "=" + sides[side].text;
    value.ints.push_back(side);
    value.ints.insert(value.ints.end(), sides[side].ints.begin(), sides[side].ints.end());
  }
  value.text += '}';
  return value;
}

}  // namespace hlod::attribute_text
