// A stack of caches that is only touched one constant layer at a time has each layer sliced out,
// and so copied, in every iteration. If the loop carries the layers apart, they are read where they
// lie.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fusions.h"
#include "precedence.h"
#include "rewrites.h"
#include "state.h"

namespace hlod::sdk {
namespace {

constexpr int64_t kMostLayers = 256;
// Splitting and stacking again cost two copies of the whole.
constexpr int64_t kLeastCopiesSaved = 4;

class StateSplitter {
 public:
  StateSplitter(State& state, int64_t index)
      : state_(state),
        index_(index),
        stack_(state.initial().operand(index).shape()),
        dimension_(stack_.minor_to_major()[stack_.rank() - 1]),
        count_(stack_.dimension(dimension_)) {}

  bool applies(int64_t trips) {
    if (count_ < 2 || count_ > kMostLayers || state_.views(0, index_).size() != 1 ||
        !state_.views(1, index_).empty() || state_.is_invariant(index_)) {
      return false;
    }
    for (Instruction version = state_.views(0, index_)[0]; version;) {
      std::optional<Access> update;
      for (const Use use : version.uses()) {
        if (use.user.is_root()) {
          if (use.operand != index_) return false;
          continue;
        }
        const std::optional<Access> access = classify(use);
        if (!access || (access->is_update && update)) return false;
        if (access->is_update) {
          update = access;
        } else {
          accesses_.push_back(*access);
        }
      }
      if (update.has_value() == (version == body().root().operand(index_))) return false;
      if (update) accesses_.push_back(*update);
      version = update ? update->step : Instruction{};
    }
    const int64_t copies = std::ranges::count_if(
        accesses_, [&](const Access& access) { return only_copies_layer(access); });
    return copies > 0 && trips >= kLeastCopiesSaved * count_ / copies;
  }

  void rewrite() {
    const int64_t first = state_.size();
    const Instruction initial = state_.initial().operand(index_);
    std::vector<Instruction> layers;
    for (int64_t k = 0; k < count_; ++k) layers.push_back(state_.append(slice_out(initial, k), 0));
    std::vector<std::vector<Instruction>> readers(count_);
    std::vector<Access> copies;
    for (const Access& access : accesses_) {
      if (only_copies_layer(access)) copies.push_back(access);
      redirect(access, layers[access.layer]);
      std::vector<Instruction>& waiting = readers[access.layer];
      if (!access.is_update) {
        waiting.push_back(access.step);
        continue;
      }
      for (const Instruction reader : waiting) ensure_order(reader, access.step);
      waiting.clear();
      layers[access.layer] = access.step;
    }
    for (int64_t k = 0; k < count_; ++k) body().root().set_operand(first + k, layers[k]);
    for (const Access& access : copies) unfuse(access.step);
    stack_results(first);
    state_.erase(index_);
  }

 private:
  struct Access {
    Instruction step, parameter;
    int64_t layer = 0;
    bool is_update = false;
  };

  Computation body() const { return state_.computations()[0]; }
  size_t start_operand(Instruction part) const {
    return static_cast<size_t>(dimension_ + (part.is(Opcode::kDynamicSlice) ? 1 : 2));
  }

  // The one layer that a fused instruction reads or writes of its first operand, or -1.
  int64_t layer_of(Instruction part) const {
    if (part.is(Opcode::kSlice)) {
      const SliceDimension range = part.slice()[dimension_];
      return range.limit == range.start + 1 ? range.start : -1;
    }
    const bool is_update = part.is(Opcode::kDynamicUpdateSlice) && part.is_root();
    if (!is_update && !part.is(Opcode::kDynamicSlice)) return -1;
    if (part.operand_count() <= start_operand(part)) return -1;
    const Literal start = part.operand(start_operand(part)).literal();
    const Shape window = (is_update ? part.operand(1) : part).shape();
    const bool is_known = start && !start.is_elided() && start.shape().is_scalar() &&
                          start.integer() >= 0 && start.integer() < count_;
    return is_known && window.dimension(dimension_) == 1 ? start.integer() : -1;
  }

  std::optional<Access> classify(const Use& use) const {
    if (!is_loop_fusion(use.user)) return std::nullopt;
    Access access = {use.user, use.user.callee().parameter(use.operand), -1};
    for (const Use inner : access.parameter.uses()) {
      const int64_t layer = inner.operand == 0 ? layer_of(inner.user) : -1;
      if (layer < 0 || (access.layer >= 0 && layer != access.layer)) return std::nullopt;
      access.layer = layer;
      access.is_update |= inner.user.is(Opcode::kDynamicUpdateSlice);
    }
    return access.layer < 0 ? std::nullopt : std::optional(access);
  }

  Shape layer_shape() const {
    Ints dimensions = stack_.dimensions();
    dimensions[dimension_] = 1;
    return stack_.with_dimensions(dimensions, stack_.minor_to_major());
  }

  bool only_copies_layer(const Access& access) const {
    Instruction part = access.step.callee().root();
    while (part.is(Opcode::kBitcast)) part = part.operand(0);
    return part.is(Opcode::kSlice) && part.operand(0) == access.parameter &&
           part.shape() == layer_shape() && access.step.operand_count() == 1;
  }

  Instruction slice_out(Instruction whole, int64_t layer) const {
    std::vector<SliceDimension> ranges;
    for (const int64_t size : stack_.dimensions()) ranges.push_back({0, size});
    ranges[dimension_] = {layer, layer + 1};
    FusionBuilder fusion(state_.site(), "layer");
    return fusion.finish(fusion.body().shaped(layer_shape()).slice(fusion.take(whole), ranges));
  }

  void redirect(const Access& access, Instruction layer) const {
    const auto number = static_cast<size_t>(access.parameter.parameter_number());
    const Instruction former = access.step.operand(number);
    access.step.set_operand(number, layer);
    ensure_order(former, access.step);
    access.parameter.set_shape(layer_shape());
    for (const Instruction part : access.parameter.users()) {
      if (part.is(Opcode::kSlice)) {
        std::vector<SliceDimension> ranges = part.slice();
        ranges[dimension_] = {0, 1};
        part.set(Attribute::of_slice(ranges));
        continue;
      }
      const Instruction start = part.operand(start_operand(part));
      part.set_operand(start_operand(part), Builder(start).integer_scalar(start.type(), 0));
      start.remove_if_dead();
    }
    if (!access.is_update) return;
    for (const Instruction whole : {access.step, access.step.callee().root()}) {
      whole.set_shape(layer_shape());
    }
    access.step.erase(Attr::kBackendConfig);  // Its split over threads was for the whole stack.
  }

  // As a plain copy, it can be coalesced.
  static void unfuse(Instruction step) {
    const Builder builder(step);
    const Instruction copy = builder.shaped(step.operand(0).shape()).copy(step.operand(0));
    if (step.shape() != copy.shape()) {
      step.replace_uses_with(builder.shaped(step.shape()).unary(Opcode::kBitcast, copy));
    }
    take_place_of(step, copy);
  }

  void stack_results(int64_t first) {
    if (!state_.is_used_afterwards(index_)) return;
    std::vector<Instruction> layers;
    for (int64_t k = 0; k < count_; ++k) layers.push_back(state_.result(first + k));
    const Instruction stack =
        Builder::after(layers[0]).shaped(stack_).concatenate(layers, dimension_);
    for (const Instruction former : state_.results(index_)) {
      for (const Instruction earlier : former.control_predecessors()) ensure_order(earlier, stack);
      for (const Instruction later : former.control_successors()) ensure_order(stack, later);
      former.replace_uses_with(stack);
    }
  }

  State& state_;
  int64_t index_;
  Shape stack_;
  int64_t dimension_, count_;
  std::vector<Access> accesses_;  // For each version its readers, and then its update.
};

}  // namespace

bool split_state(Context& context, const Scopes& scopes) {
  bool has_changed = false;
  for (const Scope& scope : scopes.all()) {
    const auto freed = context.largest_removed.find(scope.computation);
    if (!scope.is_repeated() || scope.is_condition() || freed == context.largest_removed.end())
      continue;
    const std::optional<int64_t> trips = known_trip_count(scope.caller);
    std::optional<State> state = State::of_loop(scope.caller);
    for (int64_t index = trips && state ? state->size() : 0; index-- > 0;) {
      const Shape shape = state->initial().operand(index).shape();
      // The layers take the memory that the removed copy has freed.
      if (!shape.is_array() || shape.rank() < 2 || shape.is_dynamic() ||
          !shape.has_plain_layout() || shape.byte_size() < context.min_bytes ||
          shape.byte_size() > freed->second) {
        continue;
      }
      StateSplitter splitter(*state, index);
      if (!splitter.applies(*trips)) continue;
      context.module.remark(kSplitState, scope.caller,
                            "carries the layers of " + shape.text() + " apart");
      splitter.rewrite();
      has_changed = true;
    }
  }
  return has_changed;
}

}  // namespace hlod::sdk
