// Options and operands: how they are declared, and what a command line gave for them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace hlod {

// Ends a command with status 2, as hlod::Error ends it with status 1.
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

}  // namespace hlod
