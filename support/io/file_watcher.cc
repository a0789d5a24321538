#include "support/io/file_watcher.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

#include "support/io/paths.h"

namespace hlod {
namespace {

constexpr uint32_t kEvents = IN_CLOSE_WRITE | IN_MOVED_TO | IN_MOVED_FROM | IN_CREATE | IN_DELETE |
                             IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR;
// One save can be several events in a row.
constexpr int kQuietMilliseconds = 5;

// A new file is not ready until it is closed. A link is, and no other event will tell of it.
bool is_link(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && (S_ISLNK(status.st_mode) || status.st_nlink > 1);
}

std::string nearest_existing(std::string folder) {
  while (folder.size() > 1 && access(folder.c_str(), F_OK) != 0) folder = folder_of(folder);
  return folder;
}

}  // namespace

FileWatcher::FileWatcher()
    : inotify_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)), stop_(eventfd(0, EFD_CLOEXEC)) {
  if (!inotify_ || !stop_) throw_system_error("cannot watch files");
}

void FileWatcher::watch(std::set<std::string> folders) {
  const MutexLock lock(mutex_);
  wanted_ = std::move(folders);
  std::set<std::string> known_to_the_caller;
  place_watches(known_to_the_caller);
}

void FileWatcher::stop() { eventfd_write(stop_.get(), 1); }

void FileWatcher::place_watches(std::set<std::string>& appeared) {
  std::map<std::string, int> placed;
  std::set<int> in_use;
  for (const std::string& wanted : wanted_) {
    std::string nearest;
    int watch = -1;
    // Again if a folder came or went meanwhile, since no watch was there to tell of it.
    for (std::string now; (now = nearest_existing(wanted)) != nearest;) {
      nearest = now;
      watch = inotify_add_watch(inotify_.get(), nearest.c_str(), kEvents);
    }
    if (watch < 0) continue;
    placed[nearest] = watch;
    in_use.insert(watch);
    const auto before = watches_.find(wanted);
    if (nearest == wanted && (before == watches_.end() || before->second != watch))
      appeared.insert(wanted);
  }
  for (const auto& [folder, watch] : watches_) {
    if (!in_use.contains(watch)) inotify_rm_watch(inotify_.get(), watch);
  }
  watches_ = std::move(placed);
}

void FileWatcher::read_events(std::set<std::string>& changed) {
  const MutexLock lock(mutex_);
  std::array<char, 1 << 14> buffer;
  const ssize_t size = read(inotify_.get(), buffer.data(), buffer.size());
  inotify_event event{};
  for (ssize_t offset = 0; offset < size;
       offset += static_cast<ssize_t>(sizeof(event) + event.len)) {
    std::memcpy(&event, &buffer[offset], sizeof(event));
    if ((event.mask & IN_Q_OVERFLOW) != 0) changed.insert(wanted_.begin(), wanted_.end());
    for (const auto& [folder, watch] : watches_) {
      if (watch != event.wd || event.len == 0) continue;
      const std::string path = std::filesystem::path(folder) / &buffer[offset + sizeof(event)];
      if ((event.mask & IN_CREATE) == 0 || is_link(path)) changed.insert(path);
    }
  }
  place_watches(changed);
}

std::optional<std::set<std::string>> FileWatcher::wait() {
  std::set<std::string> changed;
  // Bounded, or a folder that is never quiet would delay the result for ever.
  for (int batches = 0; changed.empty() || ++batches < 100;) {
    std::array<pollfd, 2> sources = {{{inotify_.get(), POLLIN, 0}, {stop_.get(), POLLIN, 0}}};
    if (poll(sources.data(), sources.size(), changed.empty() ? -1 : kQuietMilliseconds) == 0) break;
    if (sources[1].revents != 0) return std::nullopt;
    read_events(changed);
  }
  return changed;
}

std::set<std::string> aliases_of(const std::string& path) {
  std::error_code failure;
  const std::string target = std::filesystem::weakly_canonical(path, failure);
  return failure ? std::set{path} : std::set{path, target};
}

bool concerns(const std::set<std::string>& changed, const std::string& path) {
  return std::ranges::any_of(aliases_of(path), [&](const std::string& alias) {
    return changed.contains(alias) || changed.contains(folder_of(alias));
  });
}

}  // namespace hlod
