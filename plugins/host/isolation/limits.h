#pragma once

#include <cstdint>

namespace hlod {

// On one run of a user's pass.
struct PassLimits {
  int64_t seconds = 60;
  int64_t mebibytes = 4096;  // Besides its copy of the module.
};

}  // namespace hlod
