#include "plugins/host/validate_pass.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include "ir/eval/validation.h"
#include "support/error.h"

namespace hlod {
namespace {

std::string culprit(const Mismatch& mismatch, const std::vector<Remark>& remarks) {
  absl::flat_hash_map<std::pair<std::string, std::string>, std::string> rule_at;
  for (const Remark& remark : remarks) {
    if (remark.applied) rule_at.try_emplace({remark.computation, remark.instruction}, remark.rule);
  }
  for (const auto& [computation, instruction] : mismatch.rewritten) {
    if (const auto found = rule_at.find(std::pair(computation, instruction));
        found != rule_at.end()) {
      return absl::StrCat("rule '", found->second, "' on '", instruction, "'");
    }
  }
  return mismatch.rewritten.empty() ? "it"
                                    : "its rewrite of '" + mismatch.rewritten[0].instruction + "'";
}

std::string verdict_of(const Validation& validation) {
  std::string verdict = "not validated";
  if (validation.whole_runs > 0) {
    verdict = absl::StrCat("validated: the same results on ", validation.whole_runs, " inputs");
  } else if (validation.regions > 0) {
    verdict =
        absl::StrCat("validated: the same results in ", validation.regions, " rewritten regions");
  }
  for (const std::string& sentence : validation.unchecked) verdict += "\n  unchecked: " + sentence;
  return verdict;
}

}  // namespace

std::string validate_pass(const Module& module, const Transaction& transaction, const Step& step,
                          const std::vector<Remark>& remarks) {
  const auto option = step.options.find("fast-math");
  const bool fast_math = option != step.options.end() && option->second == "true";
  const Validation validation = validate(module, transaction, {.fast_math = fast_math});
  if (!validation.mismatch) return verdict_of(validation);
  throw Error(absl::StrCat(culprit(*validation.mismatch, remarks),
                           " changed the results: ", validation.mismatch->description));
}

}  // namespace hlod
