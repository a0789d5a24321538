#pragma once

#include <cstdint>
#include <string>

namespace hlod {

// On one run of one pass.
struct PassLimits {
  int64_t seconds = 60;
  int64_t mebibytes = 4096;  // For a user's pass, besides its copy of the module.
};

// It reads on from the name of the pass.
inline std::string time_limit_message(PassLimits limits) {
  return "passed the time limit of " + std::to_string(limits.seconds) + " s (--pass-time-limit)";
}

}  // namespace hlod
