// The part of a model that an op_name names.
#pragma once

#include <string>
#include <string_view>

namespace hlod {

struct Scope {
  // "Model/layer3/attention": without the operation, and without JAX's transformations and loops.
  std::string path;
  // "forward", "backward" or "rematerialized". Empty for work that is not differentiated.
  std::string_view phase;
};

Scope scope_of(std::string_view op_name);

}  // namespace hlod
