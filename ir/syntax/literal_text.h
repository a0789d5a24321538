#pragma once

#include <string>

#include "ir/core/literal.h"
#include "ir/syntax/cursor.h"

namespace hlod {

// What stands between the parentheses of `constant(...)`. Allocates in proportion to the text,
// never to the shape alone.
Literal parse_literal(Cursor& cursor, const Shape& shape);
void append_literal(std::string& out, const Literal& literal);
void append_element(std::string& out, const Literal& array, int64_t i);

}  // namespace hlod
