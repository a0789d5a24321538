#include "daemon/methods/hosting.h"

#include "daemon/methods/parameters.h"
#include "daemon/server/server.h"
#include "support/io/log.h"
#include "support/io/paths.h"

namespace hlod {

PluginHosting::PluginHosting(Server& server, const Arguments& arguments)
    : service_(server.services().get<PluginService>()) {
  service_.set_limits(limits_from(arguments));
  for (const std::string& path : arguments.values("--plugin")) {
    for (const PluginEvent& event : service_.load(absolute_path(path))) {
      if (!event.plugin) log(LogLevel::kWarning, event.error);
    }
  }
  service_.set_listener([&server](const PluginEvent& event) {
    server.notify_all("plugin/reloaded", event_json(event));
  });
}

Json event_json(const PluginEvent& event) {
  if (!event.plugin) return Json::Object{{"path", event.path}, {"error", event.error}};
  std::vector<std::string> names;
  for (const PassInfo& pass : event.plugin->passes) names.push_back(pass.name);
  return Json::Object{{"path", event.path}, {"passes", names}};
}

}  // namespace hlod
