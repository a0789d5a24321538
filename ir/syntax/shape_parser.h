#pragma once

#include <string_view>
#include <vector>

#include "ir/core/attribute.h"
#include "ir/core/shape.h"
#include "ir/syntax/cursor.h"

namespace hlod {

template <typename Value>
class TextCache;

// Whether a shape comes next. Reads nothing.
bool at_shape(Cursor& cursor);
// With a cache, shapes that are written alike are parsed and stored once.
Shape parse_shape(Cursor& cursor, TextCache<Shape>* cache = nullptr);
Shape parse_shape(std::string_view text);  // All of it.

// The value of `outfeed_shape`, or the list in `operand_layout_constraints`.
std::vector<Shape> shapes_of(const Attributes& attributes, Attr key);

}  // namespace hlod
