#include "daemon/methods/parameters.h"

namespace hlod {

Parameter plugin_parameter() {
  return {.name = "--plugin",
          .value_name = "LIB",
          .help = "Load passes from a library; may be repeated",
          .repeated = true};
}

Parameter time_limit_parameter() {
  return {.name = "--pass-time-limit",
          .value_name = "SECONDS",
          .help = "Stop a user's pass after this long (default " +
                  std::to_string(PassLimits().seconds) + ")"};
}

Parameter memory_limit_parameter() {
  return {.name = "--pass-memory-limit",
          .value_name = "MIB",
          .help = "Stop a user's pass that takes more (default " +
                  std::to_string(PassLimits().mebibytes) + ")"};
}

PassLimits limits_from(const Arguments& arguments) {
  const PassLimits defaults;
  return {arguments.number("--pass-time-limit").value_or(defaults.seconds),
          arguments.number("--pass-memory-limit").value_or(defaults.mebibytes)};
}

}  // namespace hlod
