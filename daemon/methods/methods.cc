#include "daemon/methods/methods.h"

namespace hlod {

std::vector<Method> hlod_methods() {
  std::vector<Method> methods;
  for (const auto group :
       {daemon_methods, module_methods, analysis_methods, report_methods, pass_methods}) {
    for (const Method& method : group()) methods.push_back(method);
  }
  return methods;
}

}  // namespace hlod
