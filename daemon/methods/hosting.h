// A server's plugins, from its command line to its clients.
#pragma once

#include "plugins/host/service.h"
#include "protocol/json.h"
#include "support/arguments.h"

namespace hlod {

class Server;

// Loads what `--plugin` names, and for as long as it lives tells every client of each reload.
class PluginHosting {
 public:
  PluginHosting(Server& server, const Arguments& arguments);
  PluginHosting(const PluginHosting&) = delete;
  PluginHosting& operator=(const PluginHosting&) = delete;
  ~PluginHosting() { service_.stop_watching(); }

 private:
  PluginService& service_;
};

Json event_json(const PluginEvent& event);

}  // namespace hlod
