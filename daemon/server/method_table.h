#pragma once

#include <string_view>
#include <vector>

#include "daemon/server/method.h"

namespace hlod {

// The methods that a server answers.
class MethodTable {
 public:
  // Throws RpcError if that client may not call that method now.
  using Precondition = void (*)(Client& client, std::string_view method);

  MethodTable(const std::vector<std::vector<Method>>& groups, Precondition precondition);

  const Method& find(Client& client, std::string_view name) const;  // Throws RpcError.

 private:
  std::vector<Method> methods_;  // Sorted by name.
  Precondition precondition_;
};

}  // namespace hlod
