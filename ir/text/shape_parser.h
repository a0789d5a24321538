#pragma once

#include <string_view>

#include "ir/shape.h"
#include "ir/text/cursor.h"

namespace hlod {

// Whether a shape comes next. Reads nothing.
bool at_shape(Cursor& cursor);
Shape parse_shape(Cursor& cursor);
Shape parse_shape(std::string_view text);  // All of it.

}  // namespace hlod
