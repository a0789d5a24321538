#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/core/diagnostic.h"

namespace hlod {

class HloFile;

// Sorted edits as a patch to the file. Costs what it prints. Empty if they change nothing.
std::string unified_diff(const HloFile& file, std::string_view name,
                         const std::vector<TextEdit>& edits);

// The same text with a terminal's colours.
std::string colour_diff(std::string_view diff);

}  // namespace hlod
