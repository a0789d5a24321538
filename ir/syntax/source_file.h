// What a file may hold besides one clean module.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/diagnostic.h"

namespace hlod {

bool is_module_separator(std::string_view line);  // `// -----`

// The modules of a file. Together they cover it: a separator is the first line of the module
// that follows it. A stretch that holds only comments stays with its neighbour.
std::vector<Span> split_modules(std::string_view text);

// If the bytes are not HLO but something that people mistake for it: what they are, and how
// to get HLO from them. A Document reports this as its only diagnostic.
std::optional<std::string> foreign_format(std::string_view bytes);

}  // namespace hlod
