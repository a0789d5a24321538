#include "analysis/memory/plan.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "support/check.h"

namespace hlod {
namespace {

std::vector<int64_t> live_bytes(const MemoryPlan& plan, auto counts) {
  std::vector<WideInt> changes(plan.steps.size() + 1);
  for (const PlannedBuffer& buffer : plan.buffers) {
    if (!counts(plan.allocations[buffer.allocation])) continue;
    for (const Lifetime& lifetime : buffer.lifetimes) {
      changes[lifetime.begin] += buffer.bytes;
      changes[lifetime.end + 1] -= buffer.bytes;
    }
  }
  std::vector<int64_t> live;
  live.reserve(plan.steps.size());
  for (WideInt sum = 0; live.size() < plan.steps.size();) {
    sum += changes[live.size()];
    live.push_back(static_cast<int64_t>(std::min<WideInt>(sum, kMostBytes)));
  }
  return live;
}

bool is_on_device(const Allocation& allocation) { return !is_host_memory(allocation.memory_space); }

// In one pass over the buffers, however many spaces there are.
std::vector<SpaceProfile> spaces_of(const MemoryPlan& plan, const MemoryPeak& on_device) {
  std::map<int64_t, SpaceProfile> spaces;
  for (const Allocation& allocation : plan.allocations) {
    const int64_t number = allocation.memory_space;
    SpaceProfile& space =
        spaces.try_emplace(number, SpaceProfile{number, is_host_memory(number)}).first->second;
    space.total_bytes = add_bytes(space.total_bytes, allocation.bytes);
    if (allocation.is_arena) {
      space.temporary_bytes = add_bytes(space.temporary_bytes, allocation.bytes);
    }
  }
  if (spaces.size() == 1 && !spaces.begin()->second.is_host) {
    spaces.begin()->second.peak_bytes = on_device.peak_bytes;
    return {spaces.begin()->second};
  }
  std::vector<std::tuple<int64_t, uint32_t, int64_t>> changes;  // Space, step and bytes.
  for (const PlannedBuffer& buffer : plan.buffers) {
    const int64_t space = plan.allocations[buffer.allocation].memory_space;
    for (const Lifetime& lifetime : buffer.lifetimes) {
      changes.emplace_back(space, lifetime.begin, buffer.bytes);
      changes.emplace_back(space, lifetime.end + 1, -buffer.bytes);
    }
  }
  std::ranges::sort(changes);
  WideInt live = 0;
  for (const auto& [space, step, bytes] : changes) {
    live += bytes;
    int64_t& peak = spaces[space].peak_bytes;
    peak = static_cast<int64_t>(std::clamp<WideInt>(live, peak, kMostBytes));
  }
  std::vector<SpaceProfile> list;
  list.reserve(spaces.size());
  for (const auto& [number, space] : spaces) list.push_back(space);
  return list;
}

}  // namespace

void PlannedBuffer::add(Lifetime lifetime) {
  if (!lifetimes.empty() && lifetimes.back().end >= lifetime.begin) {
    lifetime.end = std::max(lifetime.end, lifetimes.back().end);
    if (lifetimes.back().begin == lifetime.begin) {
      lifetimes.pop_back();
    } else {
      lifetimes[lifetimes.size() - 1].end = lifetime.begin - 1;
    }
  }
  lifetimes.push_back(lifetime);
}

MemoryTotals totals_of(const MemoryPlan& plan) {
  MemoryTotals totals;
  for (const Allocation& allocation : plan.allocations) {
    const auto count = [&](int64_t& total, bool belongs) {
      if (belongs && is_on_device(allocation)) total = add_bytes(total, allocation.bytes);
    };
    count(totals.argument_bytes, allocation.is_parameter);
    count(totals.output_bytes, allocation.is_output);
    count(totals.aliased_bytes, allocation.is_parameter && allocation.is_output);
    count(totals.constant_bytes, allocation.is_constant);
    count(totals.temporary_bytes, allocation.is_arena);
    count(totals.total_bytes, true);
  }
  return totals;
}

MemoryPeak peak_of(const MemoryPlan& plan) {
  MemoryPeak peak;
  if (plan.steps.empty()) return peak;
  peak.live_bytes = live_bytes(plan, is_on_device);
  const auto most = std::ranges::max_element(peak.live_bytes);
  peak.peak_bytes = *most;
  peak.peak_step = most - peak.live_bytes.begin();
  for (uint32_t i = 0; i < plan.buffers.size(); ++i) {
    if (!is_on_device(plan.allocations[plan.buffers[i].allocation])) continue;
    for (const Lifetime& lifetime : plan.buffers[i].lifetimes) {
      if (lifetime.begin <= peak.peak_step && peak.peak_step <= lifetime.end) {
        peak.at_peak.push_back({i, lifetime});
      }
    }
  }
  std::ranges::stable_sort(peak.at_peak, std::greater(), [&](const auto& occupant) {
    return plan.buffers[occupant.buffer].bytes;
  });
  return peak;
}

MemoryProfile profile_of(const MemoryPlan& plan) {
  HLOD_DCHECK(plan.is_packed);
  MemoryProfile profile{totals_of(plan), peak_of(plan)};
  profile.spaces = spaces_of(plan, profile);
  if (plan.steps.empty()) return profile;
  profile.lower_bound_bytes = std::ranges::max(live_bytes(plan, [](const Allocation& allocation) {
    return allocation.is_arena && is_on_device(allocation);
  }));
  return profile;
}

}  // namespace hlod
