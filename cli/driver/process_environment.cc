#include "cli/driver/process_environment.h"

#include <unistd.h>

#include "cli/caching/user_cache.h"
#include "support/io/files.h"
#include "support/io/paths.h"
#include "support/unicode.h"

namespace hlod {

void ProcessEnvironment::emit(Content content, std::string_view bytes) {
  progress("");
  if (content == Content::kMessage) return write_all(STDERR_FILENO, bytes, "to standard error");
  const bool is_exact = content == Content::kData || content == Content::kModule;
  if (is_exact && isatty(STDOUT_FILENO) != 0) return out(bytes);
  write_all(STDOUT_FILENO, bytes, "to standard output");
}

void ProcessEnvironment::progress(std::string_view line) {
  if (line.empty() ? !shows_progress_ : isatty(STDERR_FILENO) == 0) return;
  constexpr std::string_view kEraseLine = "\r\x1B[K";
  write_all(STDERR_FILENO, std::string(kEraseLine).append(printable(line)), "to standard error");
  shows_progress_ = !line.empty();
}

std::string ProcessEnvironment::directory() const { return working_directory(); }

std::string ProcessEnvironment::standard_input() {
  return read_all(STDIN_FILENO, "standard input");
}

std::shared_ptr<HloFile> ProcessEnvironment::parse(std::string text) {
  std::shared_ptr<HloFile> file = Environment::parse(std::move(text)), previous = file;
  const MutexLock lock(mutex_);
  last_loaded_.swap(previous);
  return file;
}

Store* ProcessEnvironment::cache() {
  static const std::unique_ptr<Store> store = open_user_cache();
  return store.get();
}

}  // namespace hlod
