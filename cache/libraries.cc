#include "cache/libraries.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "absl/strings/str_split.h"

namespace hlod {
namespace {

// Asks the loader itself: only it knows its search rules.
std::optional<std::string> loader_listing(const std::string& library) {
  Dl_info loader;
  std::array<int, 2> ends;
  if (!dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &loader) ||
      pipe2(ends.data(), O_CLOEXEC) != 0) {
    return std::nullopt;
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::array<const char*, 4> words = {loader.dli_fname, "--list", library.c_str(), nullptr};
  pid_t child = 0;
  const bool started = posix_spawn(&child, words[0], &actions, nullptr,
                                   const_cast<char**>(words.data()), environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string listing;
  std::array<char, 4096> block;
  ssize_t count = 0;
  while ((count = TEMP_FAILURE_RETRY(read(ends[0], block.data(), block.size()))) > 0) {
    listing.append(block.data(), count);
  }
  close(ends[0]);
  int status = -1;
  if (started) TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (status != 0 || count < 0) return std::nullopt;
  return listing;
}

// A line is `\tNAME => PATH (ADDRESS)` or `\tPATH (ADDRESS)`. The kernel's library has no path.
std::string path_in(std::string line) {
  if (line.find('/') == std::string::npos) return "";
  line = line.substr(0, line.rfind(" ("));
  const size_t arrow = line.find(" => ");
  return line.substr(arrow == std::string::npos ? 1 : arrow + 4);
}

}  // namespace

std::optional<Digest> digest_of_library(const std::string& path) {
  // The loader would search for a bare name, or take it for an option.
  const auto listing = loader_listing(path.starts_with('/') ? path : "./" + path);
  const auto own = digest_of_file(path);
  if (!listing || !own) return std::nullopt;
  DigestBuilder all;
  all.add(*own);
  for (const auto line : absl::StrSplit(*listing, '\n')) {
    const std::string needed = path_in(std::string(line));
    if (needed.empty()) continue;
    const auto digest = digest_of_file(needed);
    if (!digest) return std::nullopt;
    all.add(*digest);
  }
  return all.finish();
}

}  // namespace hlod
