// The plugins that a daemon has loaded for its clients.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plugins/host/pass_table.h"
#include "plugins/host/pipeline.h"
#include "support/io/file_watcher.h"
#include "support/mutex.h"
#include "support/threads.h"

namespace hlod {

// How loading one library went.
struct PluginEvent {
  std::string path;
  std::shared_ptr<const Plugin> plugin;  // Null if it failed. The last good version is then stale.
  std::string error;
};

// Reloads a library when its file changes. Any thread may use it; get it from `services()`.
class PluginService {
 public:
  PluginService() = default;
  PluginService(const PluginService&) = delete;
  PluginService& operator=(const PluginService&) = delete;
  ~PluginService() { stop_watching(); }

  // The bundled passes and the loaded ones, as they are now.
  PassTable passes() const;
  // Throws Error if a pass comes from a library whose latest version did not load.
  void require_current(const Pipeline& pipeline) const;
  PassLimits limits() const;
  void set_limits(PassLimits limits);
  // Called on the watching thread after each reload.
  void set_listener(std::function<void(const PluginEvent&)> listener);
  // Gives up a reload in progress. Once this returns, the listener is called no more.
  void stop_watching();

  // An absolute path: a library, or a folder with all the libraries that it has or will have.
  // Throws Error if a library does not load; for a folder, the events say which did not.
  std::vector<PluginEvent> load(const std::string& path);
  // Throws Error unless `load` was given that path.
  void unload(const std::string& path);

 private:
  std::optional<PluginEvent> load_if_changed(const std::string& path)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(loading_mutex_);
  std::vector<std::string> wanted_libraries() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(loading_mutex_);
  void update_watches() ABSL_EXCLUSIVE_LOCKS_REQUIRED(loading_mutex_);
  void follow_changes();

  // Held while a library is tried, which takes a while; runs only wait for `state_mutex_`.
  Mutex loading_mutex_;
  std::set<std::string> libraries_ ABSL_GUARDED_BY(loading_mutex_);
  std::set<std::string> folders_ ABSL_GUARDED_BY(loading_mutex_);
  std::function<void(const PluginEvent&)> listener_ ABSL_GUARDED_BY(loading_mutex_);
  std::optional<FileWatcher> watcher_;  // Made once, before the thread that waits on it.
  ServiceThread follower_;
  std::atomic<bool> is_stopped_ = false;

  mutable Mutex state_mutex_;
  std::optional<PassTable> table_ ABSL_GUARDED_BY(state_mutex_);  // None until a library is loaded.
  // By path: why the file of a loaded library does not load now.
  std::map<std::string, std::string> reload_errors_ ABSL_GUARDED_BY(state_mutex_);
  PassLimits limits_ ABSL_GUARDED_BY(state_mutex_);
};

}  // namespace hlod
