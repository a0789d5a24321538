// Writes a Module as an HloModuleProto.
#pragma once

#include <string>
#include <string_view>

#include "ir/core/module.h"

namespace hlod {

// `original` is the HloModuleProto that the module was read from, if any. Parts are matched with
// its parts by name. Each keeps its id, and every field whose value the module has not changed
// keeps its bytes, whether hlod knows the field or not. The module must have parsed without errors.
// Throws Error for what has no known protobuf form.
std::string write_module_proto(const Module& module, std::string_view original = {});

}  // namespace hlod
