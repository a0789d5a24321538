// The first touch of fresh memory is a third of what opening a large module costs. A huge page
// takes one fault for 512 small ones. These are hints: none changes a byte, and none can fail.
#pragma once

#include <cstddef>
#include <span>

namespace hlod {

// For a program to call at its start.
void tune_heap();

// All of `room` is about to be written.
void prefault(std::span<char> room);
// `room` is about to be written from its start, but perhaps not to its end.
void prefer_huge_pages(std::span<char> room);

// Prefaults the calling thread's heap ahead of many small allocations.
class HeapForecast {
 public:
  // Too high a guess wastes a few megabytes at most.
  explicit HeapForecast(size_t bytes) : remaining_(bytes) { prepare(); }

  // About so many of the bytes have been allocated since the last call.
  void advance(size_t bytes);

 private:
  void prepare();

  size_t remaining_, since_prepared_ = 0;
};

}  // namespace hlod
