// Whether a module is safe as written: its layouts agree, and no in-place update, loop, branch or
// output lacks a copy. XLA runs a late module so, with each alias class in one buffer.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/flow/analyses.h"
#include "analysis/memory/hazard.h"
#include "analysis/memory/layout_agreement.h"

namespace hlod {

enum class Ordering : uint8_t {
  kAsWritten,  // The schedule or, without one, every order that the edges allow.
  kEdgesOnly,  // Every such order, even if there is a schedule.
};

// All of these are for a verified module whose analyses are current. None expands a call, or
// minds a computation that the entry does not lead to.
// Hazards come in the order of their writers in the text.
std::vector<Hazard> find_hazards(const Analyses& analyses,
                                 Ordering ordering = Ordering::kAsWritten);
bool is_safe_as_written(const Analyses& analyses);
// Whether control flow calls some computation twice, which takes no analyses to see.
bool is_plainly_unsafe(const Module& module);

// For asking again after changes. Layouts then cost what has changed, and buffers cost the accesses
// to those that hold several values.
class SafetyChecker {
 public:
  explicit SafetyChecker(const Module& module) : layouts_(module) {}

  std::vector<Hazard> hazards(const Analyses& analyses, Ordering ordering = Ordering::kAsWritten);
  bool is_safe(const Analyses& analyses);  // Stops at the first hazard.

 private:
  LayoutAgreement layouts_;
};

}  // namespace hlod
