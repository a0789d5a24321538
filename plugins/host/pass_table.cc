#include "plugins/host/pass_table.h"

#include <algorithm>

#include "plugins/host/api/library.h"
#include "support/error.h"
#include "support/io/log.h"
#include "support/suggest.h"

namespace hlod {
namespace {

bool is_called(const PassInfo& pass, std::string_view name) {
  return !name.empty() && (pass.name == name || pass.alias == name);
}

// One broken bundled plugin should not take the others with it.
PassTable load_bundled() {
  PassTable table;
  for (const std::string& path : bundled_libraries()) {
    try {
      auto library = std::make_shared<const Library>(path);
      table.add(std::make_shared<const Plugin>(Plugin{path, library->passes(), library}));
    } catch (const Error& error) {
      log(LogLevel::kWarning, "cannot load plugin " + path + ": " + error.what());
    }
  }
  return table;
}

}  // namespace

const PassTable& PassTable::bundled() {
  static const PassTable kTable = load_bundled();
  return kTable;
}

void PassTable::add(std::shared_ptr<const Plugin> plugin) {
  for (const PassRef& other : passes()) {
    if (other.plugin->path == plugin->path) continue;
    for (const PassInfo& pass : plugin->passes) {
      for (const std::string& name : {pass.name, pass.alias}) {
        if (!is_called(*other.info, name)) continue;
        throw Error("cannot load plugin " + plugin->path + ": the name '" + name +
                    "' is taken by a pass of " + other.plugin->path);
      }
    }
  }
  remove(plugin->path);
  plugins_.push_back(std::move(plugin));
}

bool PassTable::remove(std::string_view path) {
  return std::erase_if(plugins_, [&](const auto& plugin) { return plugin->path == path; }) != 0;
}

PassRef PassTable::find(std::string_view name) const {
  const std::vector<PassRef> all = passes();
  for (const PassRef& pass : all) {
    if (is_called(*pass.info, name)) return pass;
  }
  Suggester suggester(name);
  for (const PassRef& pass : all) {
    suggester.consider(pass.info->name);
    if (!pass.info->alias.empty()) suggester.consider(pass.info->alias);
  }
  throw Error("unknown pass '" + std::string(name) + "'" + suggester.hint());
}

std::vector<PassRef> PassTable::passes() const {
  std::vector<PassRef> all;
  for (const auto& plugin : plugins_) {
    for (const PassInfo& pass : plugin->passes) all.push_back({plugin, &pass});
  }
  std::ranges::sort(all, {}, [](const PassRef& pass) { return std::string_view(pass.info->name); });
  return all;
}

}  // namespace hlod
