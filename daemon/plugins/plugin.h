// Plugins, and tables of their passes by name.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cache/digest.h"
#include "daemon/plugins/isolation/limits.h"
#include "daemon/plugins/pass.h"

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
  Digest digest;

  bool is_bundled() const { return library != nullptr; }
};

// Reads a user's library and tries it in another process. Throws Error if it is no usable plugin.
std::shared_ptr<const Plugin> load_user_plugin(const std::string& path, PassLimits limits,
                                               const std::atomic<bool>* cancelled = nullptr);

struct PassRef {
  std::shared_ptr<const Plugin> plugin;
  const PassInfo* info = nullptr;
};

// A value: a copy does not see later changes to the original.
class PassTable {
 public:
  // Of the plugins that came with the program.
  static const PassTable& bundled();

  // Replaces the plugin of the same path. Throws Error, changing nothing, if a name is taken.
  void add(std::shared_ptr<const Plugin> plugin);
  bool remove(std::string_view path);

  // By name or alias. Throws Error with the nearest name.
  PassRef find(std::string_view name) const;
  std::vector<PassRef> passes() const;  // Sorted by name.
  const std::vector<std::shared_ptr<const Plugin>>& plugins() const { return plugins_; }

 private:
  std::vector<std::shared_ptr<const Plugin>> plugins_;
};

// The folder that holds bin/, lib/ and include/, whether hlod is installed or not.
std::string installation_prefix();
// The shared libraries in a folder, sorted. None if it cannot be read.
std::vector<std::string> libraries_in(const std::string& folder);
std::vector<std::string> bundled_libraries();

}  // namespace hlod
