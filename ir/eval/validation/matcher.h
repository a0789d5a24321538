// Decides which terms of a module's new version may stand for those of the old one.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ir/eval/validation/regions.h"
#include "ir/eval/validation/terms.h"

namespace hlod::eval {

// Why a term of the new version may not equal its old one.
struct Doubt {
  explicit operator bool() const { return finding >= 0; }

  int32_t finding = -1;
  int32_t distance = 0;  // In operations, from where it was found.
};

// Where a pass put one value in place of another, the two are tested. If they agree, the old term
// stands for both, so that everything downstream has equal terms again.
//
// If not, that is no mismatch yet: the pass may have swapped the operands of an addition, say. The
// terms downstream are in doubt, until one of them agrees with its old term after all, or one is
// a result or a side effect.
class Matcher {
 public:
  Matcher(TermGraph& terms, RegionChecker& regions) : terms_(terms), regions_(regions) {}

  // The old term that was found to equal this one, or itself.
  TermId representative(TermId term) const;
  // Makes `fresh` the old term if it may be. If not, returns why.
  Doubt match(TermId old, TermId& fresh);
  // The same for a result, where no later operation can lift a doubt: what cannot be checked is
  // noted and taken to agree.
  Doubt match_result(TermId old, TermId& fresh);
  // The same for the side effects of a computation, which may come in any order.
  Doubt match_effects(std::span<const TermId> old, std::vector<TermId>& fresh);

  // Of a term that was just made: takes over `cause`, and the doubts of its operands.
  void propagate(TermId term, Doubt cause);
  // A difference before what could not be checked, and then the earlier one.
  Doubt worse(Doubt a, Doubt b) const;

  const std::string& describe(Doubt doubt) const { return findings_[doubt.finding].text; }
  const std::vector<std::string>& unchecked() const { return unchecked_; }

 private:
  Doubt record(Finding finding);
  bool is_difference(Doubt doubt) const;
  void give_up(Doubt doubt);

  TermGraph& terms_;
  RegionChecker& regions_;
  std::vector<Finding> findings_;
  SideTable<TermId, Doubt> doubts_;
  SideTable<TermId, TermId> representatives_;
  absl::flat_hash_map<std::pair<TermId, TermId>, Doubt> tested_;
  std::vector<bool> is_given_up_;  // By finding.
  std::vector<std::string> unchecked_;
};

}  // namespace hlod::eval
