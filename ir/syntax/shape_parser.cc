#include "ir/syntax/shape_parser.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "ir/core/limits.h"
#include "ir/syntax/text_cache.h"

namespace hlod {
namespace {

int64_t parenthesized_integer(Cursor& cursor) {
  cursor.expect('(');
  const int64_t value = cursor.integer();
  cursor.expect(')');
  return value;
}

std::string without_spaces(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, is_space);
  return packed;
}

void parse_layout_annotation(Cursor& cursor, Layout& layout) {
  const size_t begin = cursor.token_start();
  if (cursor.eat('#') || cursor.eat('*')) {
    cursor.bracketed();
    layout.index_types += without_spaces(cursor.since(begin));
    return;
  }
  const std::string_view letter = cursor.expect_word("'}' or an annotation such as T(8,128)");
  if (letter == "T") {
    do {
      Ints& tile = layout.tiles.emplace_back();
      cursor.list('(', ')', [&] {
        tile.push_back(cursor.eat('*') ? Layout::kCombinedDimension : cursor.integer());
      });
    } while (cursor.peek() == '(');
  } else if (letter == "L") {
    layout.tail_padding_elements = parenthesized_integer(cursor);
  } else if (letter == "E") {
    layout.element_bits = parenthesized_integer(cursor);
  } else if (letter == "S") {
    layout.memory_space = parenthesized_integer(cursor);
  } else if (letter == "D") {
    cursor.bracketed();  // Sparsity, which XLA reads and no longer keeps.
  } else if (letter == "SC" || letter == "P" || letter == "M") {
    do {
      cursor.bracketed();
    } while (cursor.peek() == '(');
    const std::string_view text = cursor.since(begin);
    layout.trailing_annotations += letter == "P" ? std::string(text) : without_spaces(text);
  } else {
    if (cursor.peek() != '(') {
      cursor.fail(begin, "a layout has no annotation '" + std::string(letter) + "'");
    }
    while (cursor.peek() == '(') cursor.bracketed();
    layout.unknown_annotations += cursor.since(begin);
  }
}

Layout parse_layout(Cursor& cursor) {
  Layout layout;
  cursor.expect('{');
  if (cursor.peek() != ':' && cursor.peek() != '}') {
    do {
      layout.minor_to_major.push_back(cursor.integer());
    } while (cursor.eat(','));
  }
  if (cursor.eat(':')) {
    while (cursor.peek() != '}') parse_layout_annotation(cursor, layout);
  }
  cursor.expect('}');
  return layout;
}

// A brace after a shape may also open a computation or a literal.
bool at_layout(Cursor cursor) {
  const bool adjacent = cursor.peek_raw() == '{';
  if (!cursor.eat('{')) return false;
  return is_digit(cursor.peek()) || cursor.peek() == ':' || (adjacent && cursor.peek() == '}');
}

// XLA's names have the width as their first number. Without one, a byte is the guess.
ElementType storage_type_for(std::string_view name) {
  int bits = 0;
  const char* end = name.data() + name.size();
  std::from_chars(std::find_if(name.data(), end, is_digit), end, bits);
  using enum ElementType;
  for (const ElementType type : {kU8, kU16, kU32, kU64}) {
    if (bits <= bit_width(type)) return type;
  }
  return kC128;
}

Shape parse_array(Cursor& cursor) {
  const std::string_view name = cursor.expect_word("a shape");
  const std::optional<ElementType> type = element_type_named(name);
  Ints dimensions;
  uint64_t dynamic = 0;
  cursor.list('[', ']', [&] {
    if (cursor.eat("<=")) dynamic |= uint64_t{1} << dimensions.size() % limits::kRank;
    if (cursor.peek() == '-') cursor.fail("the size of a dimension cannot be negative");
    dimensions.push_back(cursor.eat('?') ? Shape::kUnbounded : cursor.integer());
  });
  Layout layout = at_layout(cursor) ? parse_layout(cursor) : Layout::row_major(dimensions.size());
  if (!type || is_array_type(*type)) {
    Shape array = Shape::array(type ? *type : storage_type_for(name), std::move(dimensions),
                               std::move(layout), dynamic);
    return type ? array : Shape::unrecognized(std::string(name), std::move(array));
  }
  if (!dimensions.empty()) throw Error(std::string(name) + " cannot have dimensions");
  return type == ElementType::kToken ? Shape::token() : Shape::opaque();
}

// Where the shape at `begin` seems to end. Only what parsed to just that point is ever cached,
// so a wrong guess costs a miss and no more.
size_t guess_end(std::string_view text, size_t begin) {
  size_t at = begin;
  if (at < text.size() && text[at] == '(') {
    for (int depth = 0; at < text.size(); ++at) {
      if (text[at] == '(') ++depth;
      if (text[at] == ')' && --depth == 0) return at + 1;
    }
    return begin;
  }
  const std::string_view near = text.substr(0, begin + 200);
  at = near.find(']', begin);
  if (at == std::string_view::npos) return begin;
  if (++at == near.size() || near[at] != '{') return at_layout(Cursor(text, at)) ? begin : at;
  at = near.find('}', at);
  return at == std::string_view::npos ? begin : at + 1;
}

Shape parse_cached(Cursor& cursor, TextCache<Shape>* cache, int depth);

Shape parse_any(Cursor& cursor, TextCache<Shape>* cache, int depth) {
  if (depth > limits::kNesting) {
    cursor.fail("shapes nest more than " + std::to_string(limits::kNesting) + " deep");
  }
  if (cursor.eat("b(")) {
    Shape contents = parse_cached(cursor, cache, depth + 1);
    cursor.expect(')');
    return Shape::buffer(std::move(contents));
  }
  if (cursor.peek() != '(') return parse_array(cursor);
  std::vector<Shape> elements;
  cursor.list('(', ')', [&] { elements.push_back(parse_cached(cursor, cache, depth + 1)); });
  return Shape::tuple(std::move(elements));
}

Shape parse_cached(Cursor& cursor, TextCache<Shape>* cache, int depth) {
  const size_t begin = cursor.token_start();
  // An inner tuple is never looked up, or each level would scan all that is below it.
  const bool cacheable = cache != nullptr && (depth == 0 || cursor.peek() != '(');
  const size_t end = cacheable ? guess_end(cursor.text(), begin) : begin;
  const std::string_view text = cursor.text().substr(begin, end - begin);
  if (const Shape* known = cacheable ? cache->find(text) : nullptr) {
    cursor.seek(end);
    return *known;
  }
  try {
    Shape shape = parse_any(cursor, cache, depth);
    if (cacheable && cursor.offset() == end) cache->insert(text, shape);
    return shape;
  } catch (const SyntaxError&) {
    throw;
  } catch (const Error& error) {
    cursor.fail(begin, error.what());
  }
}

}  // namespace

bool at_shape(Cursor& cursor) {
  if (cursor.peek() == '(') return true;
  Cursor ahead = cursor;
  const std::string_view word = ahead.word();
  return !word.empty() && (word == "b" ? ahead.peek_raw() == '(' : ahead.peek() == '[');
}

Shape parse_shape(Cursor& cursor, TextCache<Shape>* cache) {
  return parse_cached(cursor, cache, 0);
}

Shape parse_shape(std::string_view text) {
  Cursor cursor(text);
  Shape shape = parse_shape(cursor);
  if (!cursor.at_end()) cursor.fail_expected("the end of the shape");
  return shape;
}

std::vector<Shape> shapes_of(const Attributes& attributes, Attr key) {
  if (!attributes.has(key)) return {};
  Cursor cursor(attributes.text(key));
  if (cursor.peek() != '{') return {parse_shape(cursor)};
  std::vector<Shape> shapes;
  cursor.list('{', '}', [&] { shapes.push_back(parse_shape(cursor)); });
  return shapes;
}

}  // namespace hlod
