#pragma once

#include <optional>
#include <string>

#include "cache/digest.h"

namespace hlod {

// Of a shared library and of all that the dynamic loader would load with it now. Runs none of its
// code. None if one of them is missing or unreadable.
std::optional<Digest> digest_of_library(const std::string& path);

}  // namespace hlod
