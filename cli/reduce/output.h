#pragma once

#include <string>

#include "cli/environment.h"
#include "cli/reduce/reducer.h"

namespace hlod::reduce {

// Throws UsageError if `output` is that input.
void refuse_to_replace(const std::string& input, const std::string& output,
                       Environment& environment);

// Reduces `text`, shows progress, and keeps the smallest module so far in the file `output`.
void reduce_into(const std::string& output, const std::string& text, Reduction reduction,
                 Environment& environment);

}  // namespace hlod::reduce
