#include "analysis/memory/xla_assignment.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/flow/call_graph.h"
#include "analysis/memory/buffer_accesses.h"
#include "analysis/memory/live_ranges.h"
#include "analysis/memory/padding.h"
#include "support/error.h"

namespace hlod {
namespace {

class AssignedPlan {
 public:
  AssignedPlan(const Analyses& analyses, const BufferAssignment& assignment)
      : analyses_(analyses), module_(analyses.module()), assignment_(assignment) {
    for (const ComputationId id : module_.computations()) {
      has_unnamed_ = has_unnamed_ || module_[id].is_implicit;
    }
  }

  MemoryPlan make() {
    plan_.is_from_xla = true;
    for (const BufferAssignment::Allocation& allocation : assignment_.allocations) {
      if (!allocation.is_thread_local) add(allocation);  // Those are registers or stack.
    }
    LiveRanges ranges = live_ranges_of(analyses_);
    for (const Lifetime& lifetime : ranges.values) require_place(lifetime.value);
    check_aliases();
    if (std::optional<LiveRanges> given = given_ranges(ranges)) {
      ranges = std::move(*given);
    } else {
      check_overlaps(ranges);
    }
    plan_.steps = std::move(ranges.steps);
    gather_buffers(std::move(ranges.values));
    return std::move(plan_);
  }

 private:
  struct Place {
    uint32_t allocation = 0;
    int64_t offset = 0, bytes = 0;
    friend auto operator<=>(const Place&, const Place&) = default;
  };

  std::string name(Position value) const {
    return "'" +
           (value.node == 0 ? module_[value.instruction].name.str()
                            : position_text(module_, value)) +
           "'";
  }

  // None for a name that the short form of an asynchronous operation may hide.
  InstructionId find(const std::string& name) const {
    const std::vector<InstructionId> found = module_.find_all(name);
    if (!found.empty() && !module_[module_.parent(found.back())].is_implicit) return found.back();
    if (!has_unnamed_) throw Error("the module has no instruction '" + name + "'");
    return {};
  }

  Position find(const std::string& name, const ShapeIndex& index) const {
    const InstructionId id = find(name);
    if (!id) return {};
    const std::optional<uint32_t> node = module_[id].shape.node_at(index);
    if (!node) throw Error("'" + name + "' has no element " + index_text(index));
    return {id, *node};
  }

  void add(const BufferAssignment::Allocation& allocation) {
    const auto fits = [](int64_t bytes, int64_t most) { return bytes >= 0 && bytes <= most; };
    if (!fits(allocation.bytes, kMostBytes)) {
      throw Error(absl::StrCat("the size of allocation ", allocation.number, " is out of range"));
    }
    for (const BufferAssignment::Value& value : allocation.values) {
      if (!fits(value.offset, allocation.bytes) ||
          !fits(value.bytes, allocation.bytes - value.offset)) {
        throw Error(absl::StrCat("'", value.instruction, "' lies outside its allocation"));
      }
      const Place place{static_cast<uint32_t>(plan_.allocations.size()), value.offset, value.bytes};
      const Position position = find(value.instruction, value.index);
      if (position.instruction) {
        check_size(position, value.bytes);
        places_[position] = place;
      } else {
        unnamed_.emplace(value.bytes, place);
      }
    }
    plan_.allocations.push_back({.is_parameter = allocation.is_parameter,
                                 .is_output = allocation.is_output,
                                 .is_constant = allocation.is_constant,
                                 .is_arena = allocation.is_temporary,
                                 .bytes = allocation.bytes,
                                 .memory_space = allocation.memory_space,
                                 .number = allocation.number});
  }

  // Backends differ in what they add to dynamic arrays and to tiles, and in how they pack bits.
  void check_size(Position value, int64_t bytes) const {
    const Shape& shape = Part::at(module_, value).shape();
    if (!shape.is_array() || shape.has_unbounded_dimension() || bit_width(shape.type()) < 8) return;
    const Padding sizes = tile_padding(module_, value);
    const bool is_plain = shape.dynamic_mask() == 0 && shape.layout().tiles.empty();
    const int64_t most = is_plain ? sizes.bytes : 2 * sizes.bytes + kMostBackendPadding;
    if (bytes >= sizes.data_bytes && bytes <= most) return;
    throw Error(
        absl::StrCat("it gives ", name(value), " ", bytes, " bytes, and the module ", sizes.bytes));
  }

  void require_place(Position value) {
    const Instruction& definer = module_[value.instruction];
    const Computation& computation = module_[module_.parent(value.instruction)];
    const Shape& shape = Part::at(module_, value).shape();
    if (places_.contains(value) || !has_bytes(shape)) return;
    if (computation.is_implicit) {
      const auto match = unnamed_.lower_bound(shape.byte_size());
      if (match != unnamed_.end()) places_[value] = unnamed_.extract(match).mapped();
      return;
    }
    // Whether these have a place of their own differs between backends and versions.
    if (definer.opcode == Opcode::kConstant || is_asynchronous(definer.opcode) ||
        analyses_.is_phi(value) || !computation.execution_thread.empty()) {
      return;
    }
    throw Error("it has no place for " + name(value) + ": it is cut off, or for another module");
  }

  void check_aliases() const {
    const ReadOnlyValues read_only(module_);
    for (const InstructionId id : module_.parameters(module_.entry())) {
      for (const Part& leaf : Part(module_, id).leaves()) {
        const auto place = places_.find(leaf.position());
        if (place == places_.end() || !has_bytes(leaf.shape())) continue;
        const Allocation& allocation = plan_.allocations[place->second.allocation];
        if (allocation.is_parameter &&
            allocation.is_output != read_only.contains(leaf.position())) {
          continue;
        }
        throw Error("it differs from the module on whether " + name(leaf.position()) +
                    " is donated");
      }
    }
  }

  // XLA's own, if it names every step and value.
  std::optional<LiveRanges> given_ranges(const LiveRanges& ours) const {
    LiveRanges given;
    absl::flat_hash_map<ComputationId, InstructionId> latest;
    for (const std::string& step : assignment_.sequence) {
      const InstructionId id = find(step);
      if (!id) continue;
      const InstructionId before = std::exchange(latest[module_.parent(id)], id);
      if (before && module_.header().is_scheduled && !module_.precedes(before, id)) {
        throw Error("it runs " + name({before}) + " before " + name({id}) + ", unlike the module");
      }
      given.steps.push_back(id);
    }
    if (given.steps.size() != assignment_.sequence.size() || given.steps.empty()) return {};
    const int64_t last = std::ssize(given.steps) - 1;
    for (const BufferAssignment::LiveRange& range : assignment_.live_ranges) {
      const Position value = find(range.instruction, range.index);
      if (range.begin < 0 || range.end < range.begin || !places_.contains(value)) continue;
      given.values.push_back({static_cast<uint32_t>(std::min(range.begin, last)),
                              static_cast<uint32_t>(std::min(range.end, last)), value});
    }
    const auto is_placed = [&](const Lifetime& one) { return places_.contains(one.value); };
    if (std::ssize(given.values) < std::ranges::count_if(ours.values, is_placed)) return {};
    return given;
  }

  // An assignment for another schedule puts arrays that are alive together in one place. Only the
  // entry's plain arrays are compared, whose live ranges every backend agrees on.
  void check_overlaps(const LiveRanges& ranges) const {
    if (!module_.header().is_scheduled) return;
    std::map<std::pair<uint32_t, int64_t>, const Lifetime*> latest;  // By allocation and offset.
    for (const Lifetime& lifetime : ranges.values) {
      const InstructionId id = lifetime.value.instruction;
      const auto place = places_.find(lifetime.value);
      if (place == places_.end() || place->second.bytes == 0 || !module_[id].shape.is_array() ||
          module_.parent(id) != module_.entry() ||
          plan_.allocations[place->second.allocation].memory_space != 0) {
        continue;
      }
      const Lifetime* before =
          std::exchange(latest[{place->second.allocation, place->second.offset}], &lifetime);
      if (before != nullptr && before->end > lifetime.begin &&
          analyses_.buffer_id(before->value) != analyses_.buffer_id(lifetime.value)) {
        throw Error("it has " + name(before->value) + " and " + name(lifetime.value) +
                    " in one place, and the module needs both at once");
      }
    }
  }

  // XLA lists values, and those in one place overlap where one hands over to the next.
  void gather_buffers(std::vector<Lifetime> lifetimes) {
    std::ranges::stable_sort(lifetimes, {}, &Lifetime::begin);
    std::map<Place, PlannedBuffer> buffers;
    for (const Lifetime& lifetime : lifetimes) {
      const auto found = places_.find(lifetime.value);
      if (found == places_.end()) continue;
      const Place& place = found->second;
      buffers.try_emplace(place, PlannedBuffer{place.allocation, place.offset, place.bytes})
          .first->second.add(lifetime);
    }
    for (auto& [place, buffer] : buffers) plan_.buffers.push_back(std::move(buffer));
  }

  static constexpr int64_t kMostBackendPadding = 4096;

  const Analyses& analyses_;
  const Module& module_;
  const BufferAssignment& assignment_;
  bool has_unnamed_ = false;
  MemoryPlan plan_;
  absl::flat_hash_map<Position, Place> places_;
  std::multimap<int64_t, Place> unnamed_;  // By size.
};

}  // namespace

MemoryPlan plan_from_assignment(const Analyses& analyses, const BufferAssignment& assignment) {
  return AssignedPlan(analyses, assignment).make();
}

}  // namespace hlod
