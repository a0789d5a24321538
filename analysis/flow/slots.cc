#include "analysis/flow/slots.h"

#include <algorithm>
#include <bit>

#include "support/error.h"

namespace hlod {
namespace {

// Few distinct capacities, so that a tuple which grows edit by edit finds its old runs again.
uint32_t capacity_for(uint32_t size) {
  const uint32_t step = std::max(std::bit_floor(size) / 8, 1U);
  return (size + step - 1) / step * step;
}

bool same_structure(const Shape& a, const Shape& b) {
  if (!a.is_tuple() || !b.is_tuple()) return a.is_tuple() == b.is_tuple();
  return a == b || std::ranges::equal(a.elements(), b.elements(), same_structure);
}

}  // namespace

bool Slots::update(const Module& module, InstructionId id) {
  const Shape* shape = module.contains(id) ? &module[id].shape : nullptr;
  const uint32_t size = shape != nullptr ? shape->node_count() : 0;
  const bool restructured = remember_structure(id, shape);
  Run& run = runs_[id];
  if (run.size == size) return restructured;
  if (run.size > 0) free_runs_[capacity_for(run.size)].push_back(run.first);
  run = size > 0 ? allocate(id, size) : Run{};
  return true;
}

bool Slots::remember_structure(InstructionId id, const Shape* shape) {
  if (shape == nullptr || !shape->is_tuple()) {
    return runs_.get(id).size > 0 && tuple_shapes_.erase(id) > 0;
  }
  const auto [entry, is_new] = tuple_shapes_.try_emplace(id, *shape);
  return is_new || !same_structure(std::exchange(entry->second, *shape), *shape);
}

Slots::Run Slots::allocate(InstructionId id, uint32_t size) {
  const uint32_t capacity = capacity_for(size);
  Run run{end_, size};
  if (const auto free = free_runs_.find(capacity);
      free != free_runs_.end() && !free->second.empty()) {
    run.first = free->second.back();
    free->second.pop_back();
  } else if (capacity < Slot::kNone - end_) {
    end_ += capacity;
  } else {
    throw Error("the module has too many tuple elements to analyse");
  }
  for (uint32_t node = 0; node < size; ++node) owners_[Slot{run.first + node}] = id;
  return run;
}

}  // namespace hlod
