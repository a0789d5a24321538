// Copies of unsaved modules, made when the daemon ends.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "daemon/workspace/workspace.h"
#include "support/mutex.h"

namespace hlod {

// Only modules from `module/open` get one: an editor holds its own buffers. Any thread may use it.
class RecoveryFiles {
 public:
  struct Copy {
    std::string uri, path;
  };
  struct Scope {
    bool only_edited = false;  // Leaves out a module that is still the text it was opened with.
    bool waits = false;        // Otherwise a module in use only has its path chosen, for next time.
  };

  explicit RecoveryFiles(Workspace& workspace) : workspace_(workspace) {}

  // Each copy goes into the log. A module keeps its path from call to call. Throws Error if one
  // cannot be written, after trying all.
  std::vector<Copy> save(Scope scope);

 private:
  std::string path_for(const DocumentKey& key) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Workspace& workspace_;
  Mutex mutex_;
  std::map<DocumentKey, std::string> paths_ ABSL_GUARDED_BY(mutex_);
  std::map<DocumentKey, int64_t> saved_versions_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hlod
