// What a command is. To add one, write a file in cli/commands/ and list it in commands.cc.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/environment.h"
#include "support/arguments.h"

namespace hlod {

enum ExitStatus : int { kSuccess = 0, kFailure = 1, kWrongUsage = 2 };

// The driver sends the standard output of a command with this parameter to that path, and the
// command never sees the option.
inline Parameter output_parameter() {
  return {
      .name = "-o", .value_name = "PATH", .help = "Write the output there, whole or not at all"};
}

// What a command's result depends on besides hlod, the options, the bytes of FILE, and what it gets
// from Environment::read.
struct Dependencies {
  bool path = false;  // Of FILE: the command prints it, or looks for files beside it.
  std::vector<std::string> libraries, bundled_libraries;
};

inline std::optional<Dependencies> nothing_else(const Arguments& /*arguments*/) {
  return Dependencies();
}

struct Command {
  std::string name;  // "check", or "plugin new".
  std::string summary;
  std::vector<Parameter> parameters;
  std::vector<std::string> examples;  // Whole command lines.
  // It does I/O only through its Environment. It gets `--daemon`, and gives the same
  // bytes there, in the Bazel worker and from the cache.
  bool is_pure = false;
  // With this, a pure command on one FILE is cached, but for arguments that it answers with none.
  std::optional<Dependencies> (*dependencies)(const Arguments& arguments) = nullptr;
  // It has a `-o` of its own, which the driver leaves to it.
  bool writes_output_itself = false;
  std::function<ExitStatus(const Arguments& arguments, Environment& environment)> run;
};

// Runs a command line, without the program's name. Every failure becomes a message and a status.
using CommandLineRunner = ExitStatus (*)(const std::vector<std::string>& words,
                                         Environment& environment);

}  // namespace hlod
