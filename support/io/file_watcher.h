#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "support/io/files.h"
#include "support/mutex.h"

namespace hlod {

// Tells of files that have been written, replaced or deleted. It watches folders and not files, as
// editors and linkers replace files in many ways. A folder need not exist yet, or all the time.
class FileWatcher {
 public:
  FileWatcher();

  // Absolute paths, in place of those given before. Any thread may call these two.
  void watch(std::set<std::string> folders);
  void stop();

  // Blocks, and returns the files. A folder stands for any file in it. None once stopped.
  std::optional<std::set<std::string>> wait();

 private:
  void read_events(std::set<std::string>& changed);
  void place_watches(std::set<std::string>& appeared) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Descriptor inotify_, stop_;
  Mutex mutex_;
  std::set<std::string> wanted_ ABSL_GUARDED_BY(mutex_);
  // A wanted folder, or while that is missing its nearest ancestor, with inotify's number for it.
  std::map<std::string, int> watches_ ABSL_GUARDED_BY(mutex_);
};

// Where a change to `path` can show: there, and at the end of its symbolic links.
std::set<std::string> aliases_of(const std::string& path);
// Whether what `wait` returned concerns that file.
bool concerns(const std::set<std::string>& changed, const std::string& path);

}  // namespace hlod
