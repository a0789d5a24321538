// LiteralProto.
#pragma once

#include <string>

#include "ir/core/literal.h"
#include "ir/proto/shapes.h"
#include "ir/proto/wire.h"

namespace hlod::proto {

// The value as one of `shape`, whose layout may be another than the literal's own. It is elided
// where the message has no elements, or none that a Literal can hold.
Literal read_literal(Message message, const Shape& shape, ShapeReader& shapes);
Shape literal_shape(Message message, ShapeReader& shapes);

// It must not be elided.
std::string encode_literal(const Literal& literal, ShapeWriter& shapes);

}  // namespace hlod::proto
