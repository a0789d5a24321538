#include "daemon/server/methods.h"

#include <algorithm>

namespace hlod {
namespace {

std::vector<Method> all_methods() {
  std::vector<Method> methods;
  [[maybe_unused]] const auto add = [&](const std::vector<Method>& more) {
    methods.insert(methods.end(), more.begin(), more.end());
  };
  std::ranges::sort(methods, {}, &Method::name);
  return methods;
}

}  // namespace

const Method* find_method(std::string_view name) {
  static const std::vector<Method> kMethods = all_methods();
  const auto found = std::ranges::lower_bound(kMethods, name, {}, &Method::name);
  return found != kMethods.end() && found->name == name ? &*found : nullptr;
}

}  // namespace hlod
