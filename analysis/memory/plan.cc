#include "analysis/memory/plan.h"

#include <algorithm>

namespace hlod {
namespace {

__extension__ using WideInt = __int128;

std::vector<int64_t> live_bytes(const MemoryPlan& plan, bool only_arenas) {
  std::vector<WideInt> changes(plan.steps.size() + 1);
  for (const PlannedBuffer& buffer : plan.buffers) {
    if (only_arenas && !plan.allocations[buffer.allocation].is_arena) continue;
    for (const Lifetime& lifetime : buffer.lifetimes) {
      changes[lifetime.begin] += buffer.bytes;
      changes[lifetime.end + 1] -= buffer.bytes;
    }
  }
  std::vector<int64_t> live;
  for (WideInt sum = 0; live.size() < plan.steps.size();) {
    sum += changes[live.size()];
    live.push_back(static_cast<int64_t>(std::min<WideInt>(sum, kMostBytes)));
  }
  return live;
}

}  // namespace

void PlannedBuffer::add(Lifetime lifetime) {
  if (!lifetimes.empty() && lifetimes.back().end >= lifetime.begin) {
    lifetime.end = std::max(lifetime.end, lifetimes.back().end);
    if (lifetimes.back().begin == lifetime.begin) {
      lifetimes.pop_back();
    } else {
      lifetimes.back().end = lifetime.begin - 1;
    }
  }
  lifetimes.push_back(lifetime);
}

MemoryProfile profile_of(const MemoryPlan& plan) {
  MemoryProfile profile;
  for (const Allocation& allocation : plan.allocations) {
    const auto count = [&](int64_t& total, bool belongs) {
      if (belongs) total = add_bytes(total, allocation.bytes);
    };
    count(profile.argument_bytes, allocation.is_parameter);
    count(profile.output_bytes, allocation.is_output);
    count(profile.aliased_bytes, allocation.is_parameter && allocation.is_output);
    count(profile.constant_bytes, allocation.is_constant);
    count(profile.temporary_bytes, allocation.is_arena);
    count(profile.total_bytes, true);
  }
  if (plan.steps.empty()) return profile;

  profile.lower_bound_bytes = std::ranges::max(live_bytes(plan, true));
  profile.live_bytes = live_bytes(plan, false);
  const auto peak = std::ranges::max_element(profile.live_bytes);
  profile.peak_bytes = *peak;
  profile.peak_step = peak - profile.live_bytes.begin();
  for (uint32_t i = 0; i < plan.buffers.size(); ++i) {
    for (const Lifetime& lifetime : plan.buffers[i].lifetimes) {
      if (lifetime.begin <= profile.peak_step && profile.peak_step <= lifetime.end) {
        profile.at_peak.push_back({i, lifetime});
      }
    }
  }
  std::ranges::stable_sort(profile.at_peak, std::greater(), [&](const auto& occupant) {
    return plan.buffers[occupant.buffer].bytes;
  });
  return profile;
}

}  // namespace hlod
