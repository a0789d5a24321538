#include "cli/reduce/shell_test.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <utility>

#include "support/io/files.h"
#include "support/io/process.h"

namespace hlod::reduce {
namespace {

constexpr std::array kEndingSignals = {SIGINT, SIGTERM, SIGHUP};
volatile std::sig_atomic_t is_interrupted = 0;

// A test's process, with all that it starts.
class RunningTest {
 public:
  RunningTest(const std::string& command, const std::filesystem::path& module,
              const std::filesystem::path& log) {
    const Descriptor output(open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (!output) throw_system_error("cannot write " + log.string());
    // The path is an argument, and never a part of the script.
    pid_ = spawn({.words = {"sh", "-c", command + " \"$1\"", "sh", module},
                  .descriptors = {{0, kNullDevice}, {1, output.get()}, {2, output.get()}},
                  .has_own_group = true},
                 "cannot start the test");
    end_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
    if (!end_) throw_system_error("cannot wait for the test");
  }
  RunningTest(const RunningTest&) = delete;
  RunningTest& operator=(const RunningTest&) = delete;
  ~RunningTest() {
    if (pid_ != 0) finish();
  }

  bool succeeds_by(std::chrono::steady_clock::time_point deadline) {
    constexpr int kSignalCheckMilliseconds = 50;
    pollfd ended{.fd = end_.get(), .events = POLLIN};
    while (poll(&ended, 1, kSignalCheckMilliseconds) <= 0 && is_interrupted == 0 &&
           std::chrono::steady_clock::now() < deadline) {
    }
    if (is_interrupted != 0) throw Interrupted();
    return finish();
  }

 private:
  bool finish() {
    kill(-pid_, SIGKILL);  // Before the wait, after which the number may be another's.
    return wait_for(std::exchange(pid_, 0));
  }

  pid_t pid_ = 0;
  Descriptor end_;
};

}  // namespace

ShellTest::ShellTest(std::string command) : command_(std::move(command)) {
  std::string pattern = std::filesystem::temp_directory_path() / "hlod-reduce-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw_system_error("cannot make " + pattern);
  folder_ = pattern;
  for (const int number : kEndingSignals) std::signal(number, [](int) { is_interrupted = 1; });
}

ShellTest::~ShellTest() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
  for (const int number : kEndingSignals) std::signal(number, SIG_DFL);
}

std::optional<size_t> ShellTest::first_interesting(std::span<const std::string> modules,
                                                   Seconds limit) {
  std::deque<RunningTest> tests;
  for (const std::string& module : modules) {
    const std::string stem = folder_ / ("candidate-" + std::to_string(tests.size()));
    write_file(stem + ".hlo", module);
    tests.emplace_back(command_, stem + ".hlo", stem + ".log");
  }
  const auto deadline = std::chrono::steady_clock::now() +
                        std::chrono::duration_cast<std::chrono::milliseconds>(limit);
  // In order, so that the result does not depend on which test is quicker.
  for (size_t i = 0; i < tests.size(); ++i) {
    if (tests[i].succeeds_by(deadline)) return i;
  }
  return std::nullopt;
}

std::string ShellTest::output() const { return read_file(folder_ / "candidate-0.log"); }

}  // namespace hlod::reduce
