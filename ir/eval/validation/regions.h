// Tests a replaced value against its replacement, apart from the rest of the module.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/eval/validation/cut.h"
#include "ir/eval/validation/terms.h"
#include "ir/eval/validation/trials.h"

namespace hlod::eval {

struct Finding {
  bool is_difference = false;  // If not, it could not be checked.
  std::string text;
};

class RegionChecker {
 public:
  // `plan.steps` are for all regions together.
  RegionChecker(const TermGraph& terms, const ModuleHeader& header, TrialPlan plan);

  // None if the two agree. A rewrite may rest on what feeds it, as abs(exp(x)) -> exp(x) does. So
  // with `may_widen`, a difference counts only if it stays when more of the surroundings takes the
  // place of free inputs.
  std::optional<Finding> compare(TermId old, TermId fresh, bool may_widen);

  int64_t agreeing() const { return agreeing_; }
  int64_t agreeing_when_shrunk() const { return agreeing_when_shrunk_; }

 private:
  enum class Sizes : uint8_t { kShrunk, kFull };
  struct Result {
    Verdict verdict;
    bool was_shrunk = false;
    bool depends_on_sizes = false;
    std::string description;  // Of a difference.
  };

  Result compare_widening(TermId old, TermId fresh, Sizes sizes, bool may_widen);
  Result compare_once(TermId old, TermId fresh, Reach reach, Sizes sizes);
  Result run(const Cut& cut, Sizes sizes) const;

  const TermGraph& terms_;
  ModuleHeader header_;
  TrialPlan plan_;  // With the steps that are left.
  absl::flat_hash_map<std::pair<Sizes, std::vector<uint32_t>>, Result> results_;
  int64_t agreeing_ = 0, agreeing_when_shrunk_ = 0;
};

}  // namespace hlod::eval
