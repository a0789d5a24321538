#pragma once

#include <string_view>

#include "ir/core/attribute.h"
#include "ir/core/opcode.h"
#include "ir/syntax/cursor.h"

namespace hlod {

// Reads the value after `key=` and brings it into XLA's printed form. The result depends on the
// key and the text alone, so callers may cache it. Not for the keys that name edges.
Attribute parse_attribute(Cursor& cursor, Attr key);
Attribute parse_attribute(std::string_view value, Attr key);  // All of it.

}  // namespace hlod
