#include "support/io/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "support/io/files.h"

namespace hlod {

pid_t spawn(Launch launch, std::string_view failure) {
  std::vector<char*> words(launch.words.size() + 1);
  for (size_t i = 0; i < launch.words.size(); ++i) words[i] = launch.words[i].data();
  const char* program = launch.program.empty() ? words[0] : launch.program.c_str();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  for (const auto& [theirs, ours] : launch.descriptors) {
    if (ours == kNullDevice) {
      posix_spawn_file_actions_addopen(&actions, theirs, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, ours, theirs);
    }
  }
  if (launch.is_detached) {
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    posix_spawn_file_actions_addchdir_np(&actions, "/");
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  }
  if (launch.has_own_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int reason = posix_spawnp(&child, program, &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = reason;
  if (reason != 0) throw_system_error(failure);
  return child;
}

bool wait_for(pid_t child) {
  int status = 0;
  return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
}

}  // namespace hlod
