// Runs of elements of one type, which kernels process together so that their loops vectorize.
#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "ir/core/shape.h"

namespace hlod::eval {

// A few runs of this length stay in the first-level cache.
inline constexpr int64_t kLanes = 256;
template <typename T>
using Lanes = std::array<T, kLanes>;

template <typename T>
const T* as(const std::byte* data) {
  return reinterpret_cast<const T*>(data);
}
template <typename T>
T* as(std::byte* data) {
  return reinterpret_cast<T*>(data);
}

template <typename In, typename Out, typename Function>
void map_lanes(const In* __restrict a, const In* __restrict b, Out* __restrict out, int64_t count,
               Function function) {
  for (int64_t i = 0; i < count; ++i) out[i] = static_cast<Out>(function(a[i], b[i]));
}

// Calls `visit` with a value of a type that is `width` bytes wide.
template <typename Visit>
void with_word(int width, Visit visit) {
  if (width == 4) return visit(uint32_t{});
  if (width == 8) return visit(uint64_t{});
  if (width == 16) return visit(std::array<uint64_t, 2>{});
  return width == 2 ? visit(uint16_t{}) : visit(uint8_t{});
}

// Between floats and doubles; between integers or preds and their extension to 64 bits.
void widen(ElementType type, const std::byte* from, double* to, int64_t count);
void widen(ElementType type, const std::byte* from, int64_t* to, int64_t count);
void narrow(ElementType type, const double* from, std::byte* to, int64_t count);
void narrow(ElementType type, const int64_t* from, std::byte* to, int64_t count);
// As the opcode does. `count` is at most kLanes if the types differ.
void convert_lanes(ElementType from_type, const std::byte* from, ElementType to_type, std::byte* to,
                   int64_t count);

// Between lanes and the elements at `base` + each offset.
void gather_lanes(int width, const std::byte* array, int64_t base, IntSpan offsets,
                  std::byte* lanes);
void scatter_lanes(int width, const std::byte* lanes, std::byte* array, int64_t base,
                   IntSpan offsets);

// Calls `work(begin, end)` on ranges that make up [0, count), on several cores if that pays.
void for_each_range(int64_t count, double nanoseconds_each,
                    absl::FunctionRef<void(int64_t, int64_t)> work);

}  // namespace hlod::eval
