// The comments that people wrote, which the module does not hold. Those that XLA's printer adds,
// such as `/*index=5*/`, do not count.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/core/diagnostic.h"

namespace hlod {

std::vector<Span> find_comments(std::string_view text);

// `printed`, which is to replace the statement `old`, with the comments of `old` beside the same
// tokens. If there are any, its line breaks stay too.
std::string with_comments_of(std::string_view old, std::string_view printed);

}  // namespace hlod
