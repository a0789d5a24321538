#pragma once

#include <string_view>
#include <vector>

#include "ir/core/diagnostic.h"

namespace hlod {

// Sorted edits that turn `before` into `after`, in linear time. They are small where the two
// differ in a few places, though not always the smallest.
std::vector<TextEdit> text_diff(std::string_view before, std::string_view after);

}  // namespace hlod
