#include "daemon/methods/methods.h"

#include <utility>

namespace hlod {
namespace {

// For methods that work on the whole module, and have no checkpoints.
std::vector<Method> on_replica(std::vector<Method> methods) {
  for (Method& method : methods) {
    if (method.order != Method::kDocument) continue;
    method.handle = [handle = std::move(method.handle)](Call& call) {
      call.run_on_replica();
      return handle(call);
    };
  }
  return methods;
}

}  // namespace

std::vector<Method> hlod_methods() {
  std::vector<Method> methods;
  for (const std::vector<Method>& group :
       {daemon_methods(), module_methods(), analysis_methods(), on_replica(report_methods()),
        on_replica(pass_methods())}) {
    methods.insert(methods.end(), group.begin(), group.end());
  }
  return methods;
}

}  // namespace hlod
