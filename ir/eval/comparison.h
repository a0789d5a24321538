// Whether two runs did the same, and where they did not.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/core/literal.h"
#include "ir/eval/context.h"

namespace hlod {

struct Outcome {
  Literal result;
  std::vector<Effect> effects;
};

// Such as "the result at {1}[0,2] was 3 and is now nan"; none if they agree. Effects are compared
// queue by queue. All NaNs are equal, and the two zeros are not. With a tolerance, which is
// relative, floats need only be close, and only where they were finite.
std::optional<std::string> describe_difference(const Outcome& before, const Outcome& after,
                                               double tolerance = 0);

// "f32[2] {1, 2}". Of a large array, only the first elements.
std::string summarize(const Literal& value);

}  // namespace hlod
