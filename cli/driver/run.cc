#include "cli/run.h"

#include <functional>
#include <new>

#include "cli/bazel/flag_file.h"
#include "cli/bazel/worker.h"
#include "cli/caching/cached_run.h"
#include "cli/commands/commands.h"
#include "cli/remote/remote_command.h"
#include "support/error.h"

namespace hlod {
namespace {

ExitStatus fail(Environment& environment, const std::string& message, ExitStatus status) {
  try {
    environment.err("hlod: error: " + message + "\n");
  } catch (const Error&) {
    return status;  // With standard error gone too, the status is all that we can say.
  }
  return status;
}

ExitStatus reporting_failure(Environment& environment, const std::function<ExitStatus()>& work) {
  try {
    return work();
  } catch (const UsageError& error) {
    return fail(environment, error.what(), kWrongUsage);
  } catch (const std::bad_alloc&) {
    return fail(environment, "out of memory", kFailure);
  } catch (const std::exception& error) {
    return fail(environment, error.what(), kFailure);
  }
}

ExitStatus run_with(const std::vector<std::string>& words, Environment& environment,
                    const std::function<ExitStatus(const Command&, Arguments&)>& run) {
  return reporting_failure(environment, [&] {
    Invocation invocation = parse_command_line(all_commands(), with_flag_file(words, environment));
    if (invocation.command != nullptr) return run(*invocation.command, invocation.arguments);
    environment.out(invocation.message);
    return kSuccess;
  });
}

}  // namespace

ExitStatus run_command_line(const std::vector<std::string>& words, Environment& environment) {
  if (std::vector<std::string> others = words; std::erase(others, kBazelWorkerFlag) > 0) {
    return reporting_failure(environment, [&] { return serve_bazel(others, environment); });
  }
  return run_with(words, environment, [&](const Command& command, Arguments& arguments) {
    if (arguments.given.erase("--daemon") > 0) {
      if (const auto status = run_in_daemon(words, arguments, environment)) return *status;
    }
    return run_cached(command, arguments, environment);
  });
}

ExitStatus run_pure_command_line(const std::vector<std::string>& words, Environment& environment) {
  return run_with(words, environment, [&](const Command& command, Arguments& arguments) {
    if (!command.is_pure) throw UsageError("'" + command.name + "' needs a process of its own");
    arguments.given.erase("--daemon");
    return run_cached(command, arguments, environment);
  });
}

}  // namespace hlod
