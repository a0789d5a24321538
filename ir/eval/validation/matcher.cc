#include "ir/eval/validation/matcher.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <optional>

namespace hlod::eval {
namespace {

// Further from a difference than this, no agreement is looked for.
constexpr int32_t kMostDistance = 3;

// The first of `terms` that is not among `others`, or none.
TermId first_missing(std::span<const TermId> terms, std::span<const TermId> others) {
  const absl::flat_hash_set<TermId> present(others.begin(), others.end());
  const auto found = std::ranges::find_if(terms, [&](TermId id) { return !present.contains(id); });
  return found == terms.end() ? TermId{} : *found;
}

}  // namespace

TermId Matcher::representative(TermId term) const {
  return term && representatives_.get(term) ? representatives_.get(term) : term;
}

Doubt Matcher::match(TermId old, TermId& fresh) {
  if (old == fresh) return {};
  const Doubt inherited = doubts_.get(fresh);
  const auto [entry, is_new] = tested_.try_emplace({old, fresh}, inherited);
  if (is_new && inherited.distance <= kMostDistance) {
    // The more of its surroundings a region has, the more they could hide a known difference.
    std::optional<Finding> finding =
        regions_.compare(old, fresh, /*may_widen=*/!is_difference(inherited));
    if (!finding) {
      entry->second = {};
    } else if (!inherited) {
      entry->second = record(*std::move(finding));
    }
  }
  Doubt doubt = entry->second;
  // Taking it to agree lets the rest of the module be checked.
  if (doubt && inherited && !is_difference(doubt)) give_up(std::exchange(doubt, {}));
  if (doubt) return doubt;
  if (!terms_[fresh].is_in_old) representatives_[fresh] = old;
  fresh = terms_.use(old);
  return {};
}

Doubt Matcher::match_result(TermId old, TermId& fresh) {
  const Doubt doubt = match(old, fresh);
  if (!doubt || is_difference(doubt)) return doubt;
  give_up(doubt);
  fresh = terms_.use(old);
  return {};
}

Doubt Matcher::match_effects(std::span<const TermId> old, std::vector<TermId>& fresh) {
  const TermId lost = first_missing(old, fresh), added = first_missing(fresh, old);
  Doubt doubt;
  for (const TermId effect : fresh) doubt = worse(doubt, doubts_.get(effect));
  if (!doubt && lost && added) {
    const Term& term = terms_[lost];
    const bool may_agree = !term.instruction().callees.empty() || term.label == terms_[added].label;
    doubt = record({!may_agree, absl::StrCat("the side effect of ", term.place(),
                                             " was replaced by that of %", terms_[added].name())});
  } else if (!doubt && (lost || added)) {
    doubt = record({true, absl::StrCat("the side effect of ", terms_[lost ? lost : added].place(),
                                       lost ? " is gone" : " is new")});
  }
  if (is_difference(doubt)) return doubt;
  if (doubt) give_up(doubt);
  fresh.assign(old.begin(), old.end());
  return {};
}

void Matcher::propagate(TermId id, Doubt cause) {
  const Term& term = terms_[id];
  if (term.is_in_old) return;
  for (const TermId operand : term.operands) {
    if (operand) cause = worse(cause, doubts_.get(operand));
  }
  if (!cause) return;
  if (term.kind == Term::kOperation) ++cause.distance;
  doubts_[id] = cause;
}

Doubt Matcher::worse(Doubt a, Doubt b) const {
  if (!a || !b) return a ? a : b;
  if (is_difference(a) != is_difference(b)) return is_difference(a) ? a : b;
  if (a.finding == b.finding) return a.distance > b.distance ? a : b;
  return a.finding < b.finding ? a : b;
}

Doubt Matcher::record(Finding finding) {
  findings_.push_back(std::move(finding));
  is_given_up_.push_back(false);
  return {static_cast<int32_t>(findings_.size() - 1)};
}

bool Matcher::is_difference(Doubt doubt) const {
  return doubt && findings_[doubt.finding].is_difference;
}

void Matcher::give_up(Doubt doubt) {
  if (is_given_up_[doubt.finding]) return;
  is_given_up_[doubt.finding] = true;
  unchecked_.push_back(describe(doubt));
}

}  // namespace hlod::eval
