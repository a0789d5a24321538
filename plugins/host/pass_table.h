// The passes of some plugins, by name.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "plugins/host/plugin.h"

namespace hlod {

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

}  // namespace hlod
