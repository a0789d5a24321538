#include "daemon/methods/parameters.h"

#include "plugins/host/stage.h"

namespace hlod {

Parameter plugin_parameter() {
  return {.name = "--plugin",
          .value_name = "LIB",
          .help = "Load passes from a library; may be repeated",
          .repeated = true};
}

Parameter time_limit_parameter() {
  return {
      .name = "--pass-time-limit",
      .value_name = "SECONDS",
      .help = "Stop a pass after this long (default " + std::to_string(PassLimits().seconds) + ")"};
}

Parameter memory_limit_parameter() {
  return {.name = "--pass-memory-limit",
          .value_name = "MIB",
          .help = "Stop a user's pass that takes more (default " +
                  std::to_string(PassLimits().mebibytes) + ")"};
}

Parameter stage_parameter() {
  return {.name = "--stage",
          .value_name = "STAGE",
          .help = "early: all of XLA's pipeline is still to come; late: none of it (default: auto)",
          .choices = {kStageNames.begin(), kStageNames.end()}};
}

std::optional<Stage> stage_from(const Arguments& arguments) {
  return stage_named(arguments.value("--stage"));
}

PassLimits limits_from(const Arguments& arguments) {
  const PassLimits defaults;
  return {arguments.number("--pass-time-limit").value_or(defaults.seconds),
          arguments.number("--pass-memory-limit").value_or(defaults.mebibytes)};
}

}  // namespace hlod
