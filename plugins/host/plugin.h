// Libraries of passes, and how they are loaded.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "plugins/host/isolation/limits.h"
#include "plugins/host/pass.h"

namespace hlod {

class Library;

// One version of one library. It never changes, so a run that holds it ends on the version that it
// began with, whatever happens to the file.
struct Plugin {
  std::string path;
  std::vector<PassInfo> passes;
  // A bundled plugin is loaded into this process.
  std::shared_ptr<const Library> library;
  // A user's is not. These are the bytes that its file had, for a worker to load.
  std::string image;
  uint64_t version = 0;  // Of a user's: no two loads in this process have the same.

  bool is_bundled() const { return library != nullptr; }
};

// Reads a user's library and tries it in another process. Throws Error if it is no usable plugin.
std::shared_ptr<const Plugin> load_user_plugin(const std::string& path, PassLimits limits,
                                               const std::atomic<bool>* cancelled = nullptr);

// Whether a user's library still has the bytes that were loaded.
bool matches_its_file(const Plugin& plugin);

// The shared libraries in a folder, sorted. None if it cannot be read.
std::vector<std::string> libraries_in(const std::string& folder);
std::vector<std::string> bundled_libraries();

}  // namespace hlod
