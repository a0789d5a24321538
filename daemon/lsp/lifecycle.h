#pragma once

#include <atomic>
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
};

inline Session& session_of(Client& client) { return client.attachments().get<Session>(); }

// Throws the RpcError that LSP prescribes if the client may not call the method now. hlod's own
// methods need no `initialize`.
void check_lifecycle(Client& client, std::string_view method);

}  // namespace hlod
