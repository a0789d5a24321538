#include "cli/driver/run.h"

#include <algorithm>
#include <functional>
#include <new>

#include "cli/bazel/worker.h"
#include "cli/caching/cached_run.h"
#include "cli/commands/commands.h"
#include "cli/driver/command_line.h"
#include "cli/driver/input_format.h"
#include "cli/driver/output_file.h"
#include "cli/driver/serve.h"
#include "cli/flag_file.h"
#include "cli/input.h"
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

const std::vector<Command>& all_commands() {
  static const std::vector<Command> kCommands = [] {
    std::vector<Command> commands = listed_commands();
    commands.insert(commands.end(), {serve_command(), lsp_command()});
    for (Command& command : commands) {
      if (std::ranges::count(command.parameters, "FILE", &Parameter::name) > 0) {
        command.parameters.push_back(from_parameter());
      }
      if (!command.is_pure) continue;
      command.parameters.push_back(
          {.name = "--daemon", .help = "Have the daemon do the work, and start it if need be"});
      command.parameters.push_back(
          {.name = "--no-cache", .help = "Neither use nor fill the cache"});
    }
    return commands;
  }();
  return kCommands;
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

ExitStatus run_here(const std::vector<std::string>& words, const Command& command,
                    Arguments& arguments, Environment& environment) {
  if (arguments.has("--from")) {
    InputFormat formatted(environment, format_in(arguments, "--from"));
    arguments.given.erase("--from");
    return run_here(words, command, arguments, formatted);
  }
  if (command.writes_output_itself) return command.run(arguments, environment);
  const std::string output = arguments.has("-o") ? arguments.value("-o") : "-";
  arguments.given.erase("-o");
  if (output == "-" || output == "/dev/stdout") return run_cached(command, arguments, environment);
  OutputFile file(environment, output, arguments.value("FILE"));
  if (const auto flag_file = flag_file_in(words)) file.protect(*flag_file);
  if (file.replaces_module()) arguments.given[kInPlaceArgument];
  const ExitStatus status = run_cached(command, arguments, file);
  // A report that fails its gate is still output, but a failure with none must not empty the file.
  if (status == kSuccess || !file.is_empty()) file.commit();
  return status;
}

}  // namespace

ExitStatus run_command_line(const std::vector<std::string>& words, Environment& environment) {
  if (std::vector<std::string> others = words; std::erase(others, kBazelWorkerFlag) > 0) {
    return reporting_failure(
        environment, [&] { return serve_bazel(others, run_pure_command_line, environment); });
  }
  return run_with(words, environment, [&](const Command& command, Arguments& arguments) {
    if (arguments.given.erase("--daemon") > 0) {
      if (const auto status = run_in_daemon(words, arguments, environment)) return *status;
    }
    return run_here(words, command, arguments, environment);
  });
}

ExitStatus run_pure_command_line(const std::vector<std::string>& words, Environment& environment) {
  return run_with(words, environment, [&](const Command& command, Arguments& arguments) {
    if (!command.is_pure) throw UsageError("'" + command.name + "' needs a process of its own");
    arguments.given.erase("--daemon");
    return run_here(words, command, arguments, environment);
  });
}

}  // namespace hlod
