#pragma once

#include <string_view>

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

}  // namespace hlod
