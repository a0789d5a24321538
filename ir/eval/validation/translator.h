// Turns one version of a module into terms. What a pass only moved, merged, inlined or hoisted out
// of a loop gets the same term in both versions.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ir/eval/context.h"
#include "ir/eval/plan.h"
#include "ir/eval/validation/forwarding.h"
#include "ir/eval/validation/matcher.h"
#include "ir/eval/validation/snapshot.h"
#include "ir/eval/validation/terms.h"

namespace hlod::eval {

class Translator {
 public:
  // For the new version, `old` has translated the old one. An instruction that both have then
  // tells the matcher which terms to compare: its operands before and after.
  Translator(const Snapshot& version, const Translator* old, TermGraph& terms, Matcher& matcher,
             ProgressCallback on_progress);

  // Returns the difference from the old version, if any. Throws Error if calls expand too far.
  Doubt translate_entry();

 private:
  // A variable is named by its position and by what binds it. A loop's binder is above those of the
  // loops within it, so that equal loops have equal terms wherever they stand.
  static constexpr int kEntryBinder = -1, kFunctionBinder = 0;

  // Tells apart effects, and elided constants, that are written alike: a label and a count.
  using Occurrence = std::pair<uint32_t, int64_t>;

  // One call of a computation.
  struct Expansion {
    absl::flat_hash_map<InstructionId, Leaves> values;
    absl::flat_hash_map<InstructionId, Occurrence> occurrences;
    absl::flat_hash_map<InstructionId, std::vector<std::unique_ptr<Expansion>>> callees;
    Leaves result;  // Of a loop's body, only the parts that change.
    std::vector<TermId> effects;
    bool is_opaque = false;
    Doubt doubt;
    // Of a loop's body.
    int binder = 0;
    std::vector<bool> invariant_nodes;
    // A loop's first state, where it changes; or a function's variables.
    Leaves initial;
  };

  // An instruction while it is translated.
  struct Site {
    InstructionId id;
    Expansion& expansion;
    const Expansion* old_expansion = nullptr;
    InstructionId old_id;  // None unless `old_expansion` has it, with the same opcode.
    std::vector<Leaves> operands;
    // What the operands and the callees contribute to its term.
    std::vector<TermId> identity;
    bool is_effect = false, is_opaque = false;
    Doubt doubt;
  };

  std::unique_ptr<Expansion> expand(ComputationId computation, std::span<const Leaves> arguments,
                                    const Expansion* old);
  Leaves translate(Site& site);
  void read_operands(Site& site);
  Leaves translate_call(Site& site, size_t callee, std::span<const Leaves> arguments);
  Leaves translate_conditional(Site& site);
  Leaves translate_loop(Site& site);
  Leaves translate_after_all(Site& site);
  Leaves translate_operation(Site& site);
  const Expansion& function(ComputationId computation, ComputationId old_computation);

  const Expansion* old_callee(const Site& site, size_t callee) const;
  void match_outputs(Expansion& expansion, const Expansion* old);
  void add_callee(Site& site, const Expansion& callee);
  std::vector<Leaves> variables(ComputationId computation, int binder);
  TermId variable(InstructionId parameter, uint32_t node, int binder, size_t position);
  TermId operation(Site& site, std::string text);
  TermId element(TermId whole, uint32_t node, size_t position);
  Leaves elements(TermId whole);
  TermId converted(TermId term, InstructionId id);

  const Snapshot& version_;
  const Module& module_;
  const Translator* old_;
  TermGraph& terms_;
  Matcher& matcher_;
  ProgressCallback on_progress_;
  Plans plans_;
  Forwarding forwarding_;
  int depth_ = 0;
  int64_t steps_left_;
  std::unique_ptr<Expansion> entry_;
  // Reducers and the like, which are translated once.
  absl::flat_hash_map<ComputationId, std::unique_ptr<Expansion>> functions_;
  absl::flat_hash_set<Occurrence> occurrences_;
  absl::flat_hash_map<uint32_t, int64_t> next_occurrences_;
};

}  // namespace hlod::eval
