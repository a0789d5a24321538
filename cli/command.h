// What a command is. To add one, write a file in cli/commands/ and list it in commands.cc.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "cli/environment.h"

namespace hlod {

enum ExitStatus : int { kSuccess = 0, kFailure = 1, kWrongUsage = 2 };

// Ends a command with kWrongUsage, as hlod::Error ends it with kFailure.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// `FILE` is an operand, `--json` a flag, and `--kind` with a value name an option.
struct Parameter {
  std::string name;
  std::string value_name;
  std::string help;
  bool required = false;
  bool repeated = false;
  std::vector<std::string> choices;
  std::string variable;  // Of the environment, which stands in for a missing option.
};

// What the command line gave, under the parameters' names: "FILE", "--kind".
struct Arguments {
  std::map<std::string, std::vector<std::string>, std::less<>> given;

  bool has(std::string_view name) const { return given.contains(name); }
  const std::vector<std::string>& values(std::string_view name) const;
  const std::string& value(std::string_view name) const;  // Empty if it was not given.
  // Throws UsageError unless it is a whole number, zero or more.
  std::optional<int64_t> number(std::string_view name) const;
};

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
  // It touches the world only through its Environment. It gets `--daemon`, and gives the same
  // bytes there, in the Bazel worker and from the cache.
  bool is_pure = false;
  // With this, a pure command on one FILE is cached, but for arguments that it answers with none.
  std::optional<Dependencies> (*dependencies)(const Arguments& arguments) = nullptr;
  std::function<ExitStatus(const Arguments& arguments, Environment& environment)> run;
};

}  // namespace hlod
