// The user's test: a shell command that gets a module's path, and exits with 0 if it is interested.
#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "support/error.h"

namespace hlod::reduce {

class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

// While one exists, SIGINT, SIGTERM and SIGHUP end the tests and throw Interrupted, so that neither
// a process nor a file is left behind.
class ShellTest {
 public:
  using Seconds = std::chrono::duration<double>;

  explicit ShellTest(std::string command);
  ShellTest(const ShellTest&) = delete;
  ShellTest& operator=(const ShellTest&) = delete;
  ~ShellTest();

  // Tests all at once. One that passes the limit is killed, with what it started, and so fails.
  std::optional<size_t> first_interesting(std::span<const std::string> modules, Seconds limit);
  // What the first test of the last call wrote.
  std::string output() const;

 private:
  const std::string command_;
  std::filesystem::path folder_;
};

}  // namespace hlod::reduce
