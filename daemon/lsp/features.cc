#include "daemon/lsp/features.h"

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

std::vector<Method> lsp_methods() {
  std::vector<Method> methods;
  for (const Feature& feature : features()) {
    methods.insert(methods.end(), feature.methods.begin(), feature.methods.end());
  }
  return methods;
}

}  // namespace hlod
