// Writes a Module as an HloModuleProto.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "ir/core/module.h"

namespace hlod {

// From a module's text to its protobuf. The header can hold modules as text, and parsing one takes
// a Document, which this folder may not use.
using TextEncoder = std::function<std::string(std::string text)>;

// `original` is the HloModuleProto that the module was read from, if any. Parts are matched with
// its parts by name. Each keeps its id, and every field whose value the module has not changed
// keeps its bytes, whether hlod knows the field or not. The module must have parsed without errors.
// Throws Error for what has no known protobuf form.
std::string write_module_proto(const Module& module, std::string_view original = {},
                               const TextEncoder& encode_text = {});

}  // namespace hlod
