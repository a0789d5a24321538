// Which attributes XLA leaves out when it prints, and which it adds.
#pragma once

#include <string>

#include "ir/core/module.h"

namespace hlod {

// The `type` of a `compare` that names none.
std::string_view default_comparison(ElementType type);

// Whether the attribute of that instruction says no more than its absence would.
bool is_implied(const Module& module, InstructionId id, const Attribute& attribute);

// The value that prints for an attribute of its opcode that the instruction lacks, or nothing.
std::string implied_value(const Module& module, InstructionId id, Attr key);

// Whether those two look at more than the opcode and the attribute.
bool has_defaults_from_shapes(Opcode opcode);

// XLA prints no metadata that says too little, such as a line without a file.
bool metadata_prints_without_frame(const Attributes& attributes);

}  // namespace hlod
