#include "plugins/host/isolation/supervisor.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iostream>
#include <optional>

#include "plugins/host/isolation/channel.h"
#include "support/error.h"
#include "support/io/files.h"

namespace hlod {
namespace {

constexpr int64_t kLogBytes = 1 << 16;
constexpr int64_t kQuotedBytes = 200;
// The last byte of the result says that the code came to its end, and how.
constexpr char kReturned = '+', kThrew = '-';

struct Outputs {
  Descriptor result = anonymous_file("result");
  Descriptor out = anonymous_file("stdout");
  Descriptor err = anonymous_file("stderr");
};

int64_t size_of(const Descriptor& file) {
  struct stat status {};
  return fstat(file.get(), &status) == 0 ? status.st_size : 0;
}

std::string tail_of(const Descriptor& file, int64_t most) {
  lseek(file.get(), std::max<int64_t>(0, size_of(file) - most), SEEK_SET);
  return read_all(file.get(), "a plugin's output");
}

int64_t resident_bytes(pid_t process) {
  int64_t mapped = 0, resident = 0;
  std::ifstream(absl::StrCat("/proc/", process, "/statm")) >> mapped >> resident;
  return resident * getpagesize();
}

sigset_t child_signal() {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGCHLD);
  return set;
}

std::string outcome_of(const std::function<std::string()>& code) {
  try {
    return code() + kReturned;
  } catch (const Error& error) {
    return std::string(error.what()) + kThrew;
  } catch (const std::exception& error) {
    return std::string("threw an exception: ") + error.what() + kThrew;
  } catch (...) {
    return std::string("threw an exception") + kThrew;
  }
}

[[noreturn]] void run_in_child(const std::function<std::string()>& code, const Outputs& outputs,
                               int channel) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpgid(0, 0);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  const sigset_t blocked = child_signal();
  sigprocmask(SIG_UNBLOCK, &blocked, nullptr);
  // A sanitizer's handlers would turn these into a plain exit.
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) std::signal(fault, SIG_DFL);
  close(channel);
  dup2(outputs.out.get(), STDOUT_FILENO);
  dup2(outputs.err.get(), STDERR_FILENO);

  const std::string result = outcome_of(code);
  std::cout.flush();
  std::fflush(nullptr);
  write_all(outputs.result.get(), result, "the result");
  _exit(0);
}

bool has_ended(pid_t child) {
  // Left unreaped, so that its number still names its process group and no other.
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == child;
}

// Why the child has to be stopped, or none once it has ended. Memory is watched from outside
// because a failed allocation inside would show as some other fault.
std::optional<std::string> supervise(pid_t child, const Outputs& outputs, PassLimits limits,
                                     int channel) {
  const auto start = std::chrono::steady_clock::now();
  const int64_t inherited = resident_bytes(getpid());
  const sigset_t awaited = child_signal();
  const timespec tick{.tv_nsec = 10'000'000};
  for (;;) {
    sigtimedwait(&awaited, nullptr, &tick);
    if (has_ended(child) || size_of(outputs.out) > 0) return std::nullopt;
    if (is_readable(channel, 0)) return "was cancelled";
    const int64_t used = resident_bytes(child) - inherited + size_of(outputs.err);
    if (used >> 20 > limits.mebibytes) {
      return absl::StrCat("passed the memory limit of ", limits.mebibytes,
                          " MiB (--pass-memory-limit)");
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (elapsed.count() > static_cast<double>(limits.seconds)) {
      return time_limit_message(limits);
    }
  }
}

std::string describe_end(int status) {
  if (WIFEXITED(status)) return absl::StrCat("exited with status ", WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  if (signal == SIGABRT) return "aborted";
  return absl::StrCat("crashed with signal ", signal, " (", strsignal(signal), ")");
}

}  // namespace

ChildResult run_supervised(const std::function<std::string()>& code, PassLimits limits,
                           int channel) {
  const Outputs outputs;
  const sigset_t blocked = child_signal();
  sigprocmask(SIG_BLOCK, &blocked, nullptr);
  const pid_t child = fork();
  if (child < 0) throw_system_error("cannot start a process");
  if (child == 0) run_in_child(code, outputs, channel);
  setpgid(child, child);

  const std::optional<std::string> breach = supervise(child, outputs, limits, channel);
  const bool ended_by_itself = has_ended(child);
  kill(-child, SIGKILL);  // With whatever it has started.
  int status = 0;
  waitpid(child, &status, 0);

  ChildResult ended{.log = tail_of(outputs.err, kLogBytes)};
  std::string result = tail_of(outputs.result, INT64_MAX);
  if (breach) {
    ended.text = *breach;
  } else if (ended_by_itself && (status != 0 || result.empty())) {
    ended.text = describe_end(status);
  } else if (size_of(outputs.out) > 0) {
    ended.text = absl::StrCat(
        "wrote to standard output, which is for results; use remarks or standard error: ",
        absl::StripTrailingAsciiWhitespace(tail_of(outputs.out, kQuotedBytes)));
  } else {
    ended.succeeded = result.back() == kReturned;
    result.pop_back();
    ended.text = std::move(result);
  }
  return ended;
}

}  // namespace hlod
