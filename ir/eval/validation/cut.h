// A region: the terms that compute an old value and its replacement, down to free inputs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/core/module.h"
#include "ir/eval/validation/terms.h"

namespace hlod::eval {

// How far a region reaches, in operations.
struct Reach {
  int removed = 0;       // Through those that the new version does not have.
  int surroundings = 0;  // Through those that both have.
};

class Cut {
 public:
  // Throws Error if the new value comes from something that cannot run, or the old one was such.
  Cut(const TermGraph& terms, TermId old, TermId fresh, Reach reach);

  size_t size() const { return members_.size(); }
  std::vector<std::string> input_names() const;
  // Equal for regions that compute the same from their inputs, as those of a model's layers do.
  std::vector<uint32_t> fingerprint() const;
  // Whether the rewrite could be right for these sizes only, as a mean's divisor is.
  bool depends_on_sizes() const;

  // Adds a computation from all the inputs to the old value, or to the new one.
  enum class Side : uint8_t { kOld, kNew };
  ComputationId build(Side side, Module& module) const;

 private:
  struct Member {
    TermId id;
    bool is_input;
  };

  const TermGraph& terms_;
  TermId old_, fresh_;
  std::vector<Member> members_;  // Operands first.
};

}  // namespace hlod::eval
