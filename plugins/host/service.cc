#include "plugins/host/service.h"

#include <algorithm>
#include <filesystem>

#include "support/error.h"
#include "support/io/log.h"
#include "support/io/paths.h"

namespace hlod {
namespace {

std::shared_ptr<const Plugin> plugin_at(const PassTable& table, const std::string& path) {
  const auto found = std::ranges::find(table.plugins(), path, &Plugin::path);
  return found == table.plugins().end() ? nullptr : *found;
}

}  // namespace

void PluginService::stop_watching() {
  is_stopped_ = true;
  {
    const MutexLock lock(loading_mutex_);
    if (watcher_) watcher_->stop();
  }
  follower_.join();
}

PassTable PluginService::passes() const {
  const MutexLock lock(state_mutex_);
  return table_ ? *table_ : PassTable::bundled();
}

void PluginService::require_current(const Pipeline& pipeline) const {
  const MutexLock lock(state_mutex_);
  for (const PassRef& pass : passes_in(pipeline)) {
    const auto error = reload_errors_.find(pass.plugin->path);
    if (error == reload_errors_.end()) continue;
    throw Error("pass '" + pass.info->name + "' is out of date: " + error->second);
  }
}

PassLimits PluginService::limits() const {
  const MutexLock lock(state_mutex_);
  return limits_;
}

void PluginService::set_limits(PassLimits limits) {
  const MutexLock lock(state_mutex_);
  limits_ = limits;
}

void PluginService::set_listener(std::function<void(const PluginEvent&)> listener) {
  const MutexLock lock(loading_mutex_);
  listener_ = std::move(listener);
}

std::vector<PluginEvent> PluginService::load(const std::string& path) {
  const MutexLock lock(loading_mutex_);
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  // Watched before it is read, so that no change falls between the two.
  const bool is_new = (is_folder ? folders_ : libraries_).insert(path).second;
  update_watches();
  std::vector<PluginEvent> events;
  std::vector<std::string> libraries(1, path);
  if (is_folder) libraries = libraries_in(path);
  for (const std::string& library : libraries) {
    const std::optional<PluginEvent> event = load_if_changed(library);
    events.push_back(event.value_or(PluginEvent{library, plugin_at(passes(), library)}));
  }
  if (is_folder || events[0].plugin) return events;
  if (is_new) libraries_.erase(path);
  update_watches();
  throw Error(events[0].error);
}

void PluginService::unload(const std::string& path) {
  const MutexLock lock(loading_mutex_);
  if (libraries_.erase(path) + folders_.erase(path) == 0) {
    throw Error("no library or folder was loaded as " + path);
  }
  update_watches();
  const PassTable before = passes();
  const MutexLock state_lock(state_mutex_);
  for (const auto& plugin : before.plugins()) {
    const bool is_wanted =
        libraries_.contains(plugin->path) || folders_.contains(folder_of(plugin->path));
    if (plugin->is_bundled() || is_wanted) continue;
    table_->remove(plugin->path);
    reload_errors_.erase(plugin->path);
  }
}

std::optional<PluginEvent> PluginService::load_if_changed(const std::string& path) {
  PassTable table = passes();
  const std::shared_ptr<const Plugin> old = plugin_at(table, path);
  if (old && (old->is_bundled() || matches_its_file(*old))) {
    // Putting the loaded version back mends a failed reload.
    const MutexLock lock(state_mutex_);
    return reload_errors_.erase(path) != 0 ? std::optional(PluginEvent{path, old}) : std::nullopt;
  }
  try {
    const std::shared_ptr<const Plugin> plugin = load_user_plugin(path, limits(), &is_stopped_);
    table.add(plugin);
    const MutexLock lock(state_mutex_);
    table_ = std::move(table);
    reload_errors_.erase(path);
    return PluginEvent{path, plugin};
  } catch (const std::exception& error) {
    const MutexLock lock(state_mutex_);
    if (old) reload_errors_[path] = error.what();
    return PluginEvent{.path = path, .error = error.what()};
  }
}

std::vector<std::string> PluginService::wanted_libraries() const {
  std::set<std::string> all = libraries_;
  for (const std::string& folder : folders_) {
    for (std::string& path : libraries_in(folder)) all.insert(std::move(path));
  }
  return {all.begin(), all.end()};
}

void PluginService::update_watches() {
  if (!watcher_) {
    watcher_.emplace();
    follower_ = ServiceThread("hlod-plugins", [this] { follow_changes(); });
  }
  std::set<std::string> folders = folders_;
  for (const std::string& path : wanted_libraries()) {
    for (const std::string& alias : aliases_of(path)) folders.insert(folder_of(alias));
  }
  watcher_->watch(std::move(folders));
}

void PluginService::follow_changes() {
  while (const std::optional<std::set<std::string>> changed = watcher_->wait()) {
    const MutexLock lock(loading_mutex_);
    update_watches();  // A link may lead somewhere else now.
    for (const std::string& path : wanted_libraries()) {
      // A deleted library is about to be written again, as a rule, and serves until then.
      std::error_code ignored;
      if (!concerns(*changed, path) || !std::filesystem::exists(path, ignored)) continue;
      const std::optional<PluginEvent> event = load_if_changed(path);
      if (!event) continue;
      if (!event->plugin) log(LogLevel::kWarning, event->error);
      if (listener_) listener_(*event);
    }
  }
}

}  // namespace hlod
