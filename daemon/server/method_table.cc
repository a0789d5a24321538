#include "daemon/server/method_table.h"

#include <algorithm>
#include <string>

#include "support/check.h"
#include "support/suggest.h"

namespace hlod {

MethodTable::MethodTable(const std::vector<std::vector<Method>>& groups, Precondition precondition)
    : precondition_(precondition) {
  for (const auto& group : groups) methods_.insert(methods_.end(), group.begin(), group.end());
  std::ranges::sort(methods_, {}, &Method::name);
  HLOD_DCHECK(std::ranges::adjacent_find(methods_, {}, &Method::name) == methods_.end());
}

const Method& MethodTable::find(Client& client, std::string_view name) const {
  precondition_(client, name);
  const auto found = std::ranges::lower_bound(methods_, name, {}, &Method::name);
  if (found != methods_.end() && found->name == name) return *found;
  Suggester suggester(name);
  for (const Method& method : methods_) suggester.consider(method.name);
  throw RpcError(ErrorCode::kMethodNotFound,
                 "unknown method '" + std::string(name.substr(0, 100)) + "'" + suggester.hint());
}

}  // namespace hlod
