// A loop or branch that updates a copy of an array is often given the original too, for the sake of
// an element or two. Those are read ahead of it, and the original is then free to be updated.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "buffers.h"
#include "fusions.h"
#include "rewrites.h"
#include "state.h"

namespace hlod::sdk {
namespace {

constexpr int kMostDepth = 8;

class ReadHoister {
 public:
  ReadHoister(State& state, int64_t index) : state_(state), index_(index) {}

  bool applies() {
    if (!state_.is_invariant(index_) || state_.is_used_afterwards(index_)) return false;
    int64_t bytes = 0;
    for (size_t computation = 0; computation < state_.computations().size(); ++computation) {
      for (const Instruction view : state_.views(computation, index_)) {
        if (view.is_root() || view.has_control_edges()) return false;
        for (const Use use : view.uses()) {
          const bool is_carried = state_.loop() && computation == 0 && use.user.is_root();
          if (is_carried && use.operand == index_) continue;
          if (!is_loop_fusion(use.user)) return false;
          std::optional<SmallReads> reads =
              small_reads(use.user, {use.user.callee().parameter(use.operand)});
          const auto is_known = [&](Instruction input) { return is_invariant(input, 0); };
          if (!reads || !std::ranges::all_of(reads->inputs, is_known)) return false;
          bytes += reads->bytes;
          readers_.push_back({computation, use.user, std::move(reads->parts)});
        }
      }
    }
    return 4 * bytes <= state_.initial().operand(index_).shape().byte_size();
  }

  void rewrite() {
    for (const Reader& reader : readers_) {
      for (const Instruction part : reader.parts) {
        if (!part.exists()) continue;
        const Instruction read = outline(reader.fusion, part, "early_read");
        read.replace_uses_with(state_.append(hoist(read), reader.computation));
        read.remove();
      }
      tidy_operands(reader.fusion);
    }
    state_.erase(index_);
  }

 private:
  struct Reader {
    size_t computation = 0;
    Instruction fusion;
    std::vector<Instruction> parts;
  };

  // Whether the step can be computed ahead of the site as well. An index may take a fusion or two.
  bool is_invariant(Instruction step, int depth) const {
    if (const int64_t index = element_index(step); index >= 0) return state_.is_invariant(index);
    if (step.is(Opcode::kConstant)) return true;
    const auto is_cheap = [&](Instruction operand) {
      return operand.shape().is_array() && operand.shape().element_count() == 1 &&
             is_invariant(operand, depth + 1);
    };
    const Instruction operation = operation_of(step);
    return depth < kMostDepth && step.shape().is_array() && !step.has_side_effect() &&
           (operation.is_elementwise() || operation.is(Opcode::kBitcast)) &&
           step.shape().element_count() == 1 && step.operand_count() <= 3 &&
           std::ranges::all_of(step.operands(), is_cheap);
  }

  Instruction hoist(Instruction step) {
    if (const int64_t index = element_index(step); index >= 0)
      return state_.initial().operand(index);
    if (const auto known = hoisted_.find(step); known != hoisted_.end()) return known->second;
    std::vector<Instruction> operands = step.operands();
    for (Instruction& operand : operands) operand = hoist(operand);
    const Instruction twin = Builder(state_.site()).clone(step, operands);
    if (is_loop_fusion(twin)) tidy_operands(twin);
    return hoisted_[step] = twin;
  }

  State& state_;
  int64_t index_;
  std::vector<Reader> readers_;
  std::unordered_map<Instruction, Instruction> hoisted_;
};

std::unordered_set<BufferId> buffers_given_to(Instruction site, Buffers& buffers) {
  std::unordered_set<BufferId> given;
  for (const Instruction operand : site.operands()) {
    if (!operand.is(Opcode::kTuple)) continue;
    for (const Instruction element : operand.operands()) given.insert(buffers.buffer_at(element));
  }
  return given;
}

// The elements that a copy connects with another buffer which the site is given, the last first.
std::vector<int64_t> copied_elements(const State& state, const std::unordered_set<BufferId>& given,
                                     Buffers& buffers, const CopyGraph& graph, int64_t min_bytes) {
  std::vector<int64_t> indices;
  for (int64_t i = state.size(); i-- > 0;) {
    const Instruction value = state.initial().operand(i);
    if (!value.shape().is_array() || value.shape().byte_size() < min_bytes) continue;
    const auto is_given = [&](BufferId other) { return given.contains(other); };
    if (std::ranges::any_of(graph.neighbours(buffers.buffer_at(value)), is_given)) {
      indices.push_back(i);
    }
  }
  return indices;
}

}  // namespace

bool hoist_reads(Context& context, const Scopes& scopes, Buffers& buffers) {
  const CopyGraph graph(buffers);
  bool has_changed = false;
  // By site, since a conditional may have many branches.
  std::unordered_map<Instruction, std::unordered_set<BufferId>> given;
  for (const Scope& scope : scopes.all()) {
    const Instruction caller = scope.caller;
    if (!caller || caller.is(Opcode::kCall) || scope.is_condition()) continue;
    std::optional<State> state =
        scope.is_repeated() ? State::of_loop(caller) : State::of_branch(caller, scope.branch);
    if (!state) continue;
    const auto [known, is_new] = given.try_emplace(state->site());
    if (is_new) known->second = buffers_given_to(state->site(), buffers);
    for (const int64_t index :
         copied_elements(*state, known->second, buffers, graph, context.min_bytes)) {
      ReadHoister hoister(*state, index);
      if (!hoister.applies()) continue;
      context.module.remark(
          kHoistReads, caller,
          "what it needs of " + state->initial().operand(index).name() + " is read ahead of it");
      hoister.rewrite();
      given.erase(state->site());
      has_changed = true;
    }
  }
  return has_changed;
}

}  // namespace hlod::sdk
