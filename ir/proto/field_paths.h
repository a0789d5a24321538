// Where an attribute stands in an HloInstructionProto.
#pragma once

#include <absl/container/inlined_vector.h>

#include <span>

#include "ir/core/attribute.h"
#include "ir/core/opcode.h"

namespace hlod::proto {

// The field, after those of the messages that hold it. Empty if the attribute has none. Where it
// takes several fields, this is the first.
using FieldPath = absl::InlinedVector<int, 3>;
FieldPath field_path(Opcode opcode, Attr key);

// The attributes that any instruction may have.
std::span<const Attr> common_attributes();

}  // namespace hlod::proto
