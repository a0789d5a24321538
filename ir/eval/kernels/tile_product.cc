#include "ir/eval/kernels/tile_product.h"

#include <cstring>

namespace hlod::eval {
namespace {

using Doubles2 [[gnu::vector_size(16)]] = double;
using Doubles4 [[gnu::vector_size(32)]] = double;
using Doubles8 [[gnu::vector_size(64)]] = double;

template <typename Vector, int kRows, int kVectors>
[[gnu::always_inline]] inline void add_tile(const double* left, const double* right, int64_t terms,
                                            double* sums, int64_t stride) {
  constexpr int64_t kWidth = sizeof(Vector) / sizeof(double);
  Vector tile[kRows * kVectors];
#pragma GCC unroll 32
  for (int i = 0; i < kRows * kVectors; ++i)
    std::memcpy(&tile[i], sums + i / kVectors * stride + i % kVectors * kWidth, sizeof(Vector));
  for (int64_t k = 0; k < terms; ++k, left += kRows, right += kVectors * kWidth) {
#pragma GCC unroll 32
    for (int i = 0; i < kRows * kVectors; ++i) {
      Vector factors;
      std::memcpy(&factors, right + i % kVectors * kWidth, sizeof(Vector));
      tile[i] += left[i / kVectors] * factors;
    }
  }
#pragma GCC unroll 32
  for (int i = 0; i < kRows * kVectors; ++i)
    std::memcpy(sums + i / kVectors * stride + i % kVectors * kWidth, &tile[i], sizeof(Vector));
}

void add_plain_tile(const double* left, const double* right, int64_t terms, double* sums,
                    int64_t stride) {
  add_tile<Doubles2, 4, 2>(left, right, terms, sums, stride);
}

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] void add_avx2_tile(const double* left, const double* right,
                                               int64_t terms, double* sums, int64_t stride) {
  add_tile<Doubles4, 4, 3>(left, right, terms, sums, stride);
}

[[gnu::target("avx")]] void add_avx_tile(const double* left, const double* right, int64_t terms,
                                         double* sums, int64_t stride) {
  add_tile<Doubles4, 4, 2>(left, right, terms, sums, stride);
}

[[gnu::target("avx512f")]] void add_avx512_tile(const double* left, const double* right,
                                                int64_t terms, double* sums, int64_t stride) {
  add_tile<Doubles8, 12, 2>(left, right, terms, sums, stride);
}
#endif

}  // namespace

TileProduct tile_product([[maybe_unused]] bool are_products_exact) {
#ifdef __x86_64__
  if (are_products_exact && __builtin_cpu_supports("avx512f")) return {add_avx512_tile, 12, 16};
  if (are_products_exact && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return {add_avx2_tile, 4, 12};
  if (__builtin_cpu_supports("avx")) return {add_avx_tile, 4, 8};
#endif
  return {add_plain_tile, 4, 4};
}

}  // namespace hlod::eval
