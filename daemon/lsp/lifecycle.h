#pragma once

#include <atomic>
#include <initializer_list>
#include <string_view>

#include "daemon/server/client.h"
#include "protocol/field.h"

namespace hlod {

// What an editor has told us about itself. Only `phase` changes after `initialize`.
struct Session {
  enum Phase : uint8_t { kNew, kRunning, kShutDown };

  std::atomic<Phase> phase = kNew;
  Json initialize_params;
  bool pulls_diagnostics = false;

  Field capabilities() const { return Field(initialize_params)["capabilities"]; }
  // Whether the capability at that path is true.
  bool supports(std::initializer_list<std::string_view> path) const;
  // Whether it is a list with that item.
  bool lists(std::initializer_list<std::string_view> path, const Json& item) const;
};

inline Session& session_of(Client& client) { return client.attachments().get<Session>(); }

void show_message(Client& client, Severity severity, const std::string& message);

// Throws the RpcError that LSP prescribes if the client may not call the method now. hlod's own
// methods need no `initialize`.
void check_lifecycle(Client& client, std::string_view method);

}  // namespace hlod
