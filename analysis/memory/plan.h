// Where each buffer lies and when it is alive: our own plan, or XLA's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "analysis/flow/analyses.h"
#include "support/small_list.h"

namespace hlod {

inline constexpr int64_t kBufferAlignment = 64;

// Totals stop here, so that absurd shapes cannot make them wrap.
inline constexpr int64_t kMostBytes = int64_t{1} << 61;
inline int64_t add_bytes(int64_t a, int64_t b) { return std::min(a + b, kMostBytes); }
__extension__ using WideInt = __int128;  // For sums from which terms are taken out again.

// XLA's numbers for the pinned and the unpinned memory of the host. All others are the device's.
inline bool is_host_memory(int64_t memory_space) { return memory_space == 5 || memory_space == 6; }

struct Allocation {
  // A donated parameter that comes back as an output is both.
  bool is_parameter = false, is_output = false, is_constant = false;
  bool is_arena = false;  // The temporaries of one memory space.
  int64_t bytes = 0;
  int64_t memory_space = 0;
  int64_t number = 0;  // As XLA's dump has it, or else its place in the plan.
};

// The steps, both included, during which a buffer holds one value.
struct Lifetime {
  uint32_t begin = 0, end = 0;
  Position value;
};

struct PlannedBuffer {
  uint32_t allocation = 0;
  int64_t offset = 0, bytes = 0;
  SmallList<Lifetime, 1> lifetimes;  // Sorted and disjoint.

  // In the order of their beginnings. A value that arrives cuts short the one before it.
  void add(Lifetime lifetime);
};

struct UnusedDonation {
  Position parameter;
  bool is_read = false;  // If so, no output has its size. If not, the program ignores its value.
};

struct MemoryPlan {
  bool is_from_xla = false;
  // Until it is, each temporary lies at offset 0 of an arena that has no size.
  bool is_packed = true;
  std::vector<InstructionId> steps;  // A loop or a conditional takes several.
  std::vector<Allocation> allocations;
  std::vector<PlannedBuffer> buffers;
  std::vector<UnusedDonation> unused_donations;
};

// For a verified module whose analyses are current. It allows for the copies that the module
// needs and does not have. Without a schedule, it takes the order that scheduler.h finds.
MemoryPlan plan_memory(const Analyses& analyses);

// The sizes of a plan's allocations on the device.
struct MemoryTotals {
  int64_t argument_bytes = 0, output_bytes = 0, aliased_bytes = 0, constant_bytes = 0;
  int64_t temporary_bytes = 0;
  int64_t total_bytes = 0;
};
MemoryTotals totals_of(const MemoryPlan& plan);

struct SpaceProfile {
  int64_t memory_space = 0;
  bool is_host = false;
  int64_t total_bytes = 0, temporary_bytes = 0, peak_bytes = 0;
};

// What is alive on the device. The plan need not be packed for it.
struct MemoryPeak {
  struct Occupant {
    uint32_t buffer = 0;
    Lifetime lifetime;
  };

  std::vector<int64_t> live_bytes;  // By step, in all allocations.
  int64_t peak_bytes = 0;
  uint32_t peak_step = 0;
  std::vector<Occupant> at_peak;  // Largest first.
};
MemoryPeak peak_of(const MemoryPlan& plan);

// What follows from a packed plan. All but `spaces` leaves out the memory of the host.
struct MemoryProfile : MemoryTotals, MemoryPeak {
  // The most that is alive at once in the arenas. No packing of them can be smaller.
  int64_t lower_bound_bytes = 0;
  std::vector<SpaceProfile> spaces;  // By number.
};
MemoryProfile profile_of(const MemoryPlan& plan);

}  // namespace hlod
