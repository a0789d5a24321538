// The tuple that a loop carries or a branch is given, and edits to its elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hlod/instruction.h"

namespace hlod::sdk {

// Which element of its computation's parameter a step is, or -1.
int64_t element_index(Instruction step);
// Leaves nothing else of XLA's notes on the loop, which name elements and steps.
void note_trip_count(Instruction loop, int64_t count);

class State {
 public:
  // None unless it is built by a tuple and only ever taken apart.
  static std::optional<State> of_loop(Instruction loop);
  static std::optional<State> of_branch(Instruction conditional, size_t branch);

  Instruction loop() const { return loop_; }  // None for a branch.
  // What takes the state: a conditional, the loop, or the call that XLA puts around a small loop.
  Instruction site() const { return site_; }
  Instruction initial() const { return site_.operand(operand_); }
  const std::vector<Computation>& computations() const { return computations_; }  // The body first.
  int64_t size() const { return initial().shape().tuple_size(); }

  // The element as a computation sees it.
  const std::vector<Instruction>& views(size_t computation, int64_t index) const {
    return views_[computation][index];
  }
  bool is_invariant(int64_t index) const;
  // The element as it is seen after a loop.
  const std::vector<Instruction>& results(int64_t index) const { return views_.back()[index]; }
  bool is_used_afterwards(int64_t index) const { return loop_ && !results(index).empty(); }
  Instruction result(int64_t index) { return view(views_.size() - 1, site_, index); }

  void set_initial(int64_t index, Instruction value);
  // An invariant element. Returns it as that computation sees it.
  Instruction append(Instruction value, size_t computation);
  // One that nothing else uses. The later ones move down.
  void erase(int64_t index);

 private:
  bool index_views();
  Instruction view(size_t number, Instruction whole, int64_t index);
  void reshape(const std::vector<Instruction>& values);

  Instruction loop_, site_;
  size_t operand_ = 0;
  std::vector<Computation> computations_;
  // By computation and element. For a loop, the last stands for what follows it.
  std::vector<std::vector<std::vector<Instruction>>> views_;
};

}  // namespace hlod::sdk
