#include "daemon/methods/methods.h"

#include <algorithm>

#include "support/suggest.h"

namespace hlod {
namespace {

std::vector<Method> all_methods() {
  std::vector<Method> methods;
  for (const auto group : {daemon_methods, module_methods, analysis_methods, report_methods,
                           command_methods, lsp_methods, pass_methods}) {
    for (const Method& method : group()) methods.push_back(method);
  }
  std::ranges::sort(methods, {}, &Method::name);
  return methods;
}

}  // namespace

const Method& method_named(std::string_view name) {
  static const std::vector<Method> kMethods = all_methods();
  const auto found = std::ranges::lower_bound(kMethods, name, {}, &Method::name);
  if (found != kMethods.end() && found->name == name) return *found;
  Suggester suggester(name);
  for (const Method& method : kMethods) suggester.consider(method.name);
  throw RpcError(ErrorCode::kMethodNotFound,
                 "unknown method '" + std::string(name.substr(0, 100)) + "'" + suggester.hint());
}

}  // namespace hlod
