// The innermost loop of a matrix product: a tile of sums that stays in vector registers.
#pragma once

#include <cstdint>

namespace hlod::eval {

struct TileProduct {
  // For each of `terms`, takes the next `rows` of `left` and the next `columns` of `right`, and
  // adds their outer product to `sums`, whose rows lie `stride` apart.
  void (*add)(const double* left, const double* right, int64_t terms, double* sums, int64_t stride);
  int64_t rows, columns;  // Multiples of 4.
};

// The widest that this processor runs. One that fuses each product with its addition serves only
// where that changes no result.
TileProduct tile_product(bool are_products_exact);

}  // namespace hlod::eval
