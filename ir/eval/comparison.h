// Whether two runs did the same, and where they did not.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "ir/core/literal.h"
#include "ir/eval/context.h"

namespace hlod {

// Such as "the result at {1}[0,2] was 3 and is now nan", where `what` is "the result"; none if they
// agree. All NaNs are equal, and the two zeros are not. With a tolerance, which is relative, floats
// need only be close, and only where they were finite.
std::optional<std::string> describe_difference(const std::string& what, const Literal& before,
                                               const Literal& after, double tolerance = 0);
// Compares queue by queue.
std::optional<std::string> describe_difference(std::span<const Effect> before,
                                               std::span<const Effect> after, double tolerance = 0);

// "f32[2] {1, 2}". Of a large array, only the first elements.
std::string summarize(const Literal& value);

}  // namespace hlod
