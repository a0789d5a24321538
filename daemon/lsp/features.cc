#include "daemon/lsp/features.h"

#include <utility>

#include "daemon/lsp/lifecycle.h"
#include "daemon/methods/methods.h"

namespace hlod {

std::vector<Feature> features() {
  return {lifecycle_feature(),      sync_feature(),        progress_feature(),
          hover_feature(),          navigation_feature(),  jumps_feature(),
          outline_feature(),        folding_feature(),     semantic_tokens_feature(),
          call_hierarchy_feature(), inlay_hints_feature(), completion_feature(),
          signature_help_feature(), rename_feature(),      code_actions_feature(),
          pass_actions_feature()};
}

MethodTable server_methods(std::vector<Method> more) {
  std::vector<std::vector<Method>> groups = {hlod_methods(), std::move(more)};
  for (Feature& feature : features()) groups.push_back(std::move(feature.methods));
  return {groups, check_lifecycle};
}

}  // namespace hlod
