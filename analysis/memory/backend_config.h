#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "ir/core/attribute.h"

namespace hlod {

// The integers at a path of keys in `backend_config`, which is JSON, bare or in a string.
// Protobuf's JSON quotes 64-bit numbers, so those count too. An empty object gives an empty list.
// None at all if the path leads nowhere, or to anything else.
std::optional<Ints> config_integers(const Attributes& attributes,
                                    std::initializer_list<std::string_view> path);

}  // namespace hlod
