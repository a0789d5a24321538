// What an editor has told us about itself.
#pragma once

#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "daemon/server/client.h"
#include "ir/core/diagnostic.h"
#include "protocol/json.h"

namespace hlod {

// Only `phase` changes after `initialize`.
struct Session {
  enum Phase : uint8_t { kNew, kRunning, kShutDown };
  using Path = std::initializer_list<std::string_view>;

  std::atomic<Phase> phase = kNew;
  Json initialize_params;

  // The client capability at that path. Null if there is none.
  const Json* capability(Path path) const;
  bool supports(Path path) const;                 // Whether it is true.
  bool lists(Path path, const Json& item) const;  // Whether it is a list with that item.
  bool pulls_diagnostics() const { return capability({"textDocument", "diagnostic"}) != nullptr; }
};

inline Session& session_of(Client& client) { return client.attachments().get<Session>(); }

void show_message(Client& client, Severity severity, const std::string& message);

}  // namespace hlod
