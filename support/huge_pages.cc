#include "support/huge_pages.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <memory>

namespace hlod {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kHeapWindow = 4 * kHugePage;

// A virtual machine may have given its free huge pages back to the host. One then takes several
// times as long as its small pages would, and so we do without them for a while.
constexpr std::chrono::microseconds kSlowFault(1200);
constexpr std::chrono::seconds kPause(2);
std::atomic<std::chrono::steady_clock::time_point> paused_until;

bool is_paused() { return std::chrono::steady_clock::now() < paused_until.load(); }

std::chrono::nanoseconds thread_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::span<char> whole_pages_in(std::span<char> room) {
  void* begin = room.data();
  size_t size = room.size();
  if (std::align(kHugePage, kHugePage, begin, size) == nullptr) return {};
  return {static_cast<char*>(begin), size - size % kHugePage};
}

}  // namespace

// A forecast's block must not get a mapping of its own, nor be trimmed off. Without padding, a
// thread's heap grows by a system call for each page, which also holds up other threads' faults.
void tune_heap() {
  mallopt(M_MMAP_THRESHOLD, kHeapWindow + kHugePage);
  mallopt(M_TRIM_THRESHOLD, 2 * kHeapWindow);
  mallopt(M_TOP_PAD, 2 * kHugePage);
}

void prefault(std::span<char> room) {
  for (room = whole_pages_in(room); !room.empty() && !is_paused(); room = room.subspan(kHugePage)) {
    if (madvise(room.data(), kHugePage, MADV_HUGEPAGE) != 0) return;
    const std::chrono::nanoseconds start = thread_time();
    madvise(room.data(), 1, MADV_POPULATE_WRITE);
    if (thread_time() - start > kSlowFault)
      paused_until = std::chrono::steady_clock::now() + kPause;
  }
}

void prefer_huge_pages(std::span<char> room) {
  room = whole_pages_in(room);
  if (room.empty()) return;
  prefault(room.first(kHugePage));
  if (!is_paused()) madvise(room.data(), room.size(), MADV_HUGEPAGE);
}

void HeapForecast::advance(size_t bytes) {
  remaining_ -= std::min(bytes, remaining_);
  since_prepared_ += bytes;
  if (since_prepared_ >= kHeapWindow / 2) prepare();
}

// The block goes back to the heap, and the next allocations are cut from it.
void HeapForecast::prepare() {
  since_prepared_ = 0;
  if (remaining_ < kHugePage / 2) return;
  const size_t size = std::min(remaining_, kHeapWindow);
  if (void* const block = std::malloc(size)) {
    prefault({static_cast<char*>(block), size});
    std::free(block);
  }
}

}  // namespace hlod
