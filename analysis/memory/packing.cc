#include "analysis/memory/packing.h"

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <algorithm>
#include <bit>
#include <map>
#include <queue>
#include <span>
#include <utility>
#include <vector>
#include "support/sort_by_key.h"

namespace hlod {
namespace {

// Placing by size compares each buffer with all before it, so it takes only this many.
constexpr size_t kMostPlacedBySize = 1500;

int64_t aligned(int64_t bytes) {
  return (bytes + kBufferAlignment - 1) / kBufferAlignment * kBufferAlignment;
}

void sort_largest_first(const MemoryPlan& plan, std::vector<uint32_t>& buffers) {
  sort_by_key(buffers, [&](uint32_t i) { return -plan.buffers[i].bytes; });
}

// Times when allocations are idle. Finds in logarithmic time one that covers a lifetime.
class IdleTimes {
 public:
  struct Gap {
    uint32_t end = 0;  // One past the last step; zero for no gap.
    uint32_t begin = 0, allocation = 0;
    friend auto operator<=>(const Gap&, const Gap&) = default;
  };

  explicit IdleTimes(size_t steps) : leaves_(std::bit_ceil(steps + 1)), longest_(2 * leaves_) {}

  void add(Gap gap) {
    if (gap.begin >= gap.end) return;
    gaps_.emplace(gap.begin, gap);
    refresh(gap.begin);
  }

  // Takes the steps out of the gap that reaches furthest.
  std::optional<uint32_t> take(uint32_t first, uint32_t last) {
    Gap best = longest_[leaves_ + first];
    for (size_t node = leaves_ + first; node > 1; node /= 2) {
      if (node % 2 == 1) best = std::max(best, longest_[node - 1]);
    }
    if (best.end <= last) return std::nullopt;
    gaps_.erase({best.begin, best});
    refresh(best.begin);
    add({first, best.begin, best.allocation});
    add({best.end, last + 1, best.allocation});
    return best.allocation;
  }

 private:
  void refresh(uint32_t begin) {
    const auto after = gaps_.lower_bound({begin + 1, Gap{}});
    const bool has_one = after != gaps_.begin() && std::prev(after)->first == begin;
    size_t node = leaves_ + begin;
    longest_[node] = has_one ? std::prev(after)->second : Gap{};
    while ((node /= 2) > 0) longest_[node] = std::max(longest_[2 * node], longest_[2 * node + 1]);
  }

  size_t leaves_;
  std::vector<Gap> longest_;  // A tree over the steps at which gaps begin.
  absl::btree_set<std::pair<uint32_t, Gap>> gaps_;
};

bool alive_together(const PlannedBuffer& a, const PlannedBuffer& b) {
  auto one = a.lifetimes.begin(), other = b.lifetimes.begin();
  while (one != a.lifetimes.end() && other != b.lifetimes.end()) {
    if (one->begin <= other->end && other->begin <= one->end) return true;
    one->end < other->end ? ++one : ++other;
  }
  return false;
}

// Largest first, each in the tightest hole among those that it is alive with.
int64_t place_by_size(MemoryPlan& plan, std::span<const uint32_t> buffers) {
  std::vector<const PlannedBuffer*> placed;  // By offset.
  int64_t size = 0;
  for (const uint32_t i : buffers) {
    PlannedBuffer& buffer = plan.buffers[i];
    int64_t free_from = 0;
    int64_t tightest = INT64_MAX;
    for (const PlannedBuffer* other : placed) {
      if (!alive_together(buffer, *other)) continue;
      const int64_t hole = other->offset - free_from;
      if (hole >= buffer.bytes && hole < tightest) {
        tightest = hole;
        buffer.offset = free_from;
      }
      free_from = std::max(free_from, aligned(add_bytes(other->offset, other->bytes)));
    }
    if (tightest == INT64_MAX) buffer.offset = free_from;
    placed.insert(std::ranges::upper_bound(placed, buffer.offset, {}, &PlannedBuffer::offset),
                  &buffer);
    size = std::max(size, add_bytes(buffer.offset, buffer.bytes));
  }
  return size;
}

// A best-fit allocator.
class Heap {
 public:
  int64_t allocate(int64_t bytes) {
    const auto fit = by_size_.lower_bound({bytes, 0});
    if (fit == by_size_.end()) return std::exchange(top_, add_bytes(top_, bytes));
    const auto [size, offset] = *fit;
    erase(offset, size);
    insert(offset + bytes, size - bytes);
    return offset;
  }

  void free(int64_t offset, int64_t bytes) {
    if (const auto next = by_offset_.find(offset + bytes); next != by_offset_.end()) {
      bytes += next->second;
      erase(next->first, next->second);
    }
    if (const auto next = by_offset_.lower_bound(offset); next != by_offset_.begin()) {
      const auto [before, size] = *std::prev(next);
      if (before + size == offset) {
        erase(offset = before, size);
        bytes += size;
      }
    }
    offset + bytes >= top_ ? void(top_ = offset) : insert(offset, bytes);
  }

 private:
  void insert(int64_t offset, int64_t bytes) {
    if (bytes > 0 && by_offset_.emplace(offset, bytes).second) by_size_.emplace(bytes, offset);
  }
  void erase(int64_t offset, int64_t bytes) {
    by_offset_.erase(offset);
    by_size_.erase({bytes, offset});
  }

  int64_t top_ = 0;
  absl::btree_map<int64_t, int64_t> by_offset_;
  absl::btree_set<std::pair<int64_t, int64_t>> by_size_;
};

// Allocates and frees in the order of time. Looser, but it scales.
int64_t place_by_time(MemoryPlan& plan, std::vector<uint32_t> buffers) {
  sort_by_key(buffers, [&](uint32_t i) { return plan.buffers[i].lifetimes.front().begin; });
  using Death = std::pair<uint32_t, uint32_t>;
  std::priority_queue<Death, std::vector<Death>, std::greater<>> deaths;
  Heap heap;
  int64_t size = 0;
  for (const uint32_t i : buffers) {
    PlannedBuffer& buffer = plan.buffers[i];
    for (; !deaths.empty() && deaths.top().first < buffer.lifetimes.front().begin; deaths.pop()) {
      const PlannedBuffer& dead = plan.buffers[deaths.top().second];
      heap.free(dead.offset, aligned(dead.bytes));
    }
    buffer.offset = heap.allocate(aligned(buffer.bytes));
    deaths.emplace(buffer.lifetimes.back().end, i);
    size = std::max(size, add_bytes(buffer.offset, buffer.bytes));
  }
  return size;
}

// Returns the temporaries that found no room, largest first. All are in one memory space.
std::vector<uint32_t> place_in_idle_outputs(MemoryPlan& plan, std::span<const uint32_t> outputs,
                                            std::vector<uint32_t> temporaries) {
  std::vector<uint32_t> largest_first(outputs.begin(), outputs.end());
  sort_largest_first(plan, largest_first);
  sort_largest_first(plan, temporaries);
  IdleTimes idle(plan.steps.size());
  auto next = largest_first.begin();
  std::erase_if(temporaries, [&](uint32_t i) {
    PlannedBuffer& buffer = plan.buffers[i];
    for (; next != largest_first.end() && plan.buffers[*next].bytes >= buffer.bytes; ++next) {
      uint32_t idle_from = 0;
      for (const Lifetime& lifetime : plan.buffers[*next].lifetimes) {
        idle.add({lifetime.begin, idle_from, plan.buffers[*next].allocation});
        idle_from = lifetime.end + 1;
      }
    }
    const auto allocation = idle.take(buffer.lifetimes.front().begin, buffer.lifetimes.back().end);
    buffer.allocation = allocation.value_or(0);
    return allocation.has_value();
  });
  return temporaries;
}

// Returns its size. The temporaries are largest first.
int64_t pack_arena(MemoryPlan& plan, std::vector<uint32_t> temporaries) {
  std::erase_if(temporaries, [&](uint32_t i) { return plan.buffers[i].bytes == 0; });
  return temporaries.size() <= kMostPlacedBySize ? place_by_size(plan, temporaries)
                                                 : place_by_time(plan, std::move(temporaries));
}

}  // namespace

void pack(MemoryPlan& plan) {
  if (std::exchange(plan.is_packed, true)) return;
  struct Space {
    std::vector<uint32_t> outputs, temporaries;
  };
  std::map<int64_t, Space> spaces;
  for (uint32_t i = 0; i < plan.buffers.size(); ++i) {
    const Allocation& allocation = plan.allocations[plan.buffers[i].allocation];
    if (allocation.is_arena) spaces[allocation.memory_space].temporaries.push_back(i);
    if (allocation.is_output) spaces[allocation.memory_space].outputs.push_back(i);
  }
  // They stand last, and a space may turn out to need none.
  std::erase_if(plan.allocations, [](const Allocation& allocation) { return allocation.is_arena; });
  for (auto& [number, space] : spaces) {
    const std::vector<uint32_t> rest =
        place_in_idle_outputs(plan, space.outputs, std::move(space.temporaries));
    if (rest.empty()) continue;
    for (const uint32_t i : rest) plan.buffers[i].allocation = plan.allocations.size();
    plan.allocations.push_back({.is_arena = true,
                                .bytes = pack_arena(plan, rest),
                                .memory_space = number,
                                .number = std::ssize(plan.allocations)});
  }
}

}  // namespace hlod
