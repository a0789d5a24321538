// A scan reads row i of its input and writes row i of its output. If the output starts as a copy of
// the input, it can serve as both.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "buffers.h"
#include "fusions.h"
#include "precedence.h"
#include "progression.h"
#include "rewrites.h"
#include "state.h"
#include "write_back.h"

namespace hlod::sdk {
namespace {

constexpr size_t kMostInputsToTry = 8;

// An element of the state of which each iteration writes another row, until all are written.
struct StackedOutput {
  int64_t index = 0, dimension = 0;
  Progression row;
  Instruction view, writer;
};

std::optional<StackedOutput> stacked_output(const State& state, int64_t trips, int64_t index) {
  const Instruction writer = state.computations()[0].root().operand(index);
  const Instruction update = operation_of(writer);
  if (!update.is(Opcode::kDynamicUpdateSlice) || state.views(0, index).size() != 1 ||
      !state.views(1, index).empty()) {
    return std::nullopt;
  }
  const Instruction view = state.views(0, index)[0];
  if (step_behind(writer, update.operand(0)) != view || view.use_count() != 1 ||
      update.operand(0).use_count() != 1) {
    return std::nullopt;
  }
  const Shape whole = update.shape(), row = update.operand(1).shape();
  for (int64_t d = 0; d < whole.rank(); ++d) {
    if (whole.dimension(d) != trips || row.dimension(d) != 1 ||
        row.element_count() * trips != whole.element_count() ||
        static_cast<int64_t>(update.operand_count()) != 2 + whole.rank()) {
      continue;
    }
    const std::optional<Progression> at =
        progression_of(state, trips, writer, update.operand(2 + d));
    if (at == Progression{0, 1} || at == Progression{trips - 1, -1}) {
      return StackedOutput{index, d, *at, view, writer};
    }
  }
  return std::nullopt;
}

class InputReuser {
 public:
  InputReuser(State& state, int64_t trips, const StackedOutput& output, int64_t input)
      : state_(state), trips_(trips), output_(output), input_(input) {}

  bool applies() {
    if (!state_.is_invariant(input_) || state_.is_used_afterwards(input_) ||
        !state_.views(1, input_).empty() || state_.views(0, input_).size() != 1) {
      return false;
    }
    view_ = state_.views(0, input_)[0];
    if (view_.has_control_edges() || view_.shape() != output_.view.shape()) return false;
    Precedence precedence;
    return std::ranges::all_of(view_.uses(), [&](const Use& use) {
      return use.user.is_root() ? use.operand == input_ : plan(use, precedence);
    });
  }

  void rewrite() {
    for (const Reader& reader : readers_) {
      std::vector<Instruction> steps;
      for (const Instruction part : reader.parts) {
        if (part.exists()) steps.push_back(outline(reader.step, part, "early_read"));
      }
      if (reader.parts.empty()) {
        steps.push_back(reader.step);
      } else {
        tidy_operands(reader.step);
      }
      for (const Instruction step : steps) ensure_order(step, output_.writer);
    }
    view_.replace_uses_with(output_.view);

    // It writes the output's buffer where the former start did, so it has to wait as long.
    const Instruction source = state_.initial().operand(input_);
    const Instruction former = state_.initial().operand(output_.index);
    const Instruction start = Builder(state_.site()).shaped(source.shape()).copy(source);
    for (const Instruction earlier : former.operands()) ensure_order(earlier, start);
    for (const Instruction earlier : former.control_predecessors()) ensure_order(earlier, start);
    state_.set_initial(output_.index, start);
    state_.erase(input_);
    narrow_write_back(output_.writer, output_.view);
  }

 private:
  struct Reader {
    Instruction step;
    std::vector<Instruction> parts;  // To extract. Without any, the step itself runs first.
  };

  bool reads_current_row(Instruction step, Instruction slice) const {
    const auto start = static_cast<size_t>(1 + output_.dimension);
    return slice.is(Opcode::kDynamicSlice) && slice.shape().dimension(output_.dimension) == 1 &&
           static_cast<int64_t>(slice.operand_count()) == 1 + slice.shape().rank() &&
           progression_of(state_, trips_, step, slice.operand(start)) == output_.row;
  }

  bool plan(const Use& use, Precedence& precedence) {
    const Instruction step = use.user;
    const Instruction parameter =
        is_loop_fusion(step) ? step.callee().parameter(use.operand) : Instruction{};
    const auto is_row = [&](Instruction slice) { return reads_current_row(step, slice); };
    if (parameter ? parameter.is_root() || !std::ranges::all_of(parameter.users(), is_row)
                  : !is_row(step)) {
      return false;
    }
    if (precedence.propose(step, output_.writer)) {
      readers_.push_back({step, {}});
      return true;
    }
    std::optional<SmallReads> reads = parameter ? small_reads(step, {parameter}) : std::nullopt;
    const auto can_precede = [&](Instruction input) {
      return precedence.propose(input, output_.writer);
    };
    if (!reads || !std::ranges::all_of(reads->inputs, can_precede)) return false;
    readers_.push_back({step, std::move(reads->parts)});
    return true;
  }

  State& state_;
  int64_t trips_;
  StackedOutput output_;
  int64_t input_;
  Instruction view_;
  std::vector<Reader> readers_;
};

class ScanRewriter {
 public:
  ScanRewriter(Context& context, Buffers& buffers, const CopyGraph& graph, State& state,
               int64_t trips)
      : context_(context), buffers_(buffers), graph_(graph), state_(state), trips_(trips) {}

  bool run() {
    bool has_changed = false;
    for (int64_t index = state_.size(); index-- > 0;) {
      if (index >= state_.size() || !is_scratch(state_.initial().operand(index))) continue;
      const std::optional<StackedOutput> output = stacked_output(state_, trips_, index);
      has_changed |= output && reuse_an_input(*output);
    }
    return has_changed;
  }

 private:
  // A large array that is made for the loop alone.
  bool is_scratch(Instruction start) {
    const ValueId id = start.shape().is_array() ? buffers_.value_at(start) : kNoValue;
    if (id == kNoValue || start.shape().byte_size() < context_.min_bytes) return false;
    const Value& value = buffers_.value(id);
    return value.step == start && value.kind == Value::kWritten && value.previous == kNoValue &&
           start.use_count() == 1 && state_.initial().use_count() == 1 &&
           !start.has_side_effect() && start.control_successors().empty();
  }

  // The copy that starts the output has to go again, or to take the place of another.
  std::vector<int64_t> inputs_for(const StackedOutput& output) {
    const Instruction start = state_.initial().operand(output.index);
    const BufferId buffer = buffers_.buffer_at(start);
    const bool is_free = graph_.neighbours(buffer).empty();
    if (is_free && !state_.site().parent().is_entry()) return {};
    std::vector<int64_t> copied, spent;
    for (int64_t i = 0; i < state_.size(); ++i) {
      const Instruction input = state_.initial().operand(i);
      if (input.shape() != start.shape() || !state_.is_invariant(i)) continue;
      if (std::ranges::count(graph_.neighbours(buffer), buffers_.buffer_at(input)) > 0) {
        copied.push_back(i);
      } else if (is_free && is_scratch(input)) {
        spent.push_back(i);
      }
    }
    copied.insert(copied.end(), spent.begin(), spent.end());
    copied.resize(std::min(copied.size(), kMostInputsToTry));
    return copied;
  }

  bool reuse_an_input(const StackedOutput& output) {
    for (const int64_t input : inputs_for(output)) {
      if (!InputReuser(state_, trips_, output, input).applies()) continue;
      context_.pin_order();
      InputReuser reuser(state_, trips_, output, input);  // The new edges may stand in its way.
      if (!reuser.applies()) continue;
      context_.module.remark(kReuseScanInput, state_.loop(),
                             output.writer.name() + " writes over the rows of " +
                                 state_.initial().operand(input).name());
      reuser.rewrite();
      return true;
    }
    return false;
  }

  Context& context_;
  Buffers& buffers_;
  const CopyGraph& graph_;
  State& state_;
  int64_t trips_;
};

}  // namespace

bool reuse_scan_inputs(Context& context, const Scopes& scopes, Buffers& buffers) {
  const CopyGraph graph(buffers);
  bool has_changed = false;
  for (const Scope& scope : scopes.all()) {
    if (!scope.is_repeated() || scope.is_condition()) continue;
    const std::optional<int64_t> trips = known_trip_count(scope.caller);
    std::optional<State> state = State::of_loop(scope.caller);
    if (trips && state) has_changed |= ScanRewriter(context, buffers, graph, *state, *trips).run();
  }
  return has_changed;
}

}  // namespace hlod::sdk
