// Attributes as plugins give them. Both functions throw Error.
#pragma once

#include "hlod/abi_types.h"
#include "ir/core/opcode.h"

namespace hlod {

void check_attribute_allowed(Opcode opcode, Attr key);
Attribute attribute_from(Attr key, const hlod_attribute& raw);

}  // namespace hlod
