#pragma once

#include <string>

#include "ir/core/literal.h"
#include "ir/syntax/cursor.h"

namespace hlod {

// What stands between the parentheses of `constant(...)`. Allocates in proportion to the text,
// never to the shape alone.
Literal parse_literal(Cursor& cursor, const Shape& shape);
// One value for a whole array, which XLA takes for the first element, with zeros for the rest.
// Past limits::kUnbracedConstant elements it is kept as written.
Literal parse_unbraced_literal(Cursor& cursor, const Shape& shape);
// Gives such a literal its bytes, and any other back as it is. Throws Error past 2 GiB.
Literal expand_literal(const Literal& literal);

void append_literal(std::string& out, const Literal& literal);
void append_element(std::string& out, const Literal& array, int64_t i);

}  // namespace hlod
