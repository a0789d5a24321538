#pragma once

#include <string_view>

#include "daemon/server/client.h"

namespace hlod {

// Throws the RpcError that LSP prescribes if the client may not call the method now. hlod's own
// methods need no `initialize`.
void check_lifecycle(Client& client, std::string_view method);

}  // namespace hlod
