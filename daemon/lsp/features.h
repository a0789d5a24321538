// The parts of the language server. To add one, write a function that returns it and list it in
// features.cc.
#pragma once

#include <vector>

#include "daemon/server/method_table.h"

namespace hlod {

struct Feature {
  std::vector<Method> methods;
  Json::Object capabilities;  // What it adds to the answer to `initialize`.
};

std::vector<Feature> features();
// LSP's methods, hlod's own, and `more`.
MethodTable server_methods(std::vector<Method> more = {});

Feature call_hierarchy_feature();
Feature code_actions_feature();
Feature completion_feature();
Feature folding_feature();
Feature hover_feature();
Feature inlay_hints_feature();
Feature jumps_feature();
Feature lifecycle_feature();
Feature navigation_feature();
Feature outline_feature();
Feature pass_actions_feature();
Feature progress_feature();
Feature rename_feature();
Feature semantic_tokens_feature();
Feature signature_help_feature();
Feature sync_feature();

}  // namespace hlod
