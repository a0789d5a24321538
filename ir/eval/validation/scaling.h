// Finds smaller sizes that keep a module's size relations.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/eval/validation/size_relations.h"

namespace hlod::eval {

// All numbers along tied dimensions are written as multiples of one unit, plus a small remainder:
// 8191 is 8192 - 1. Making the unit smaller then keeps their sums and their order.
class Scaling {
 public:
  // Without remainders, a unit is the greatest common divisor.
  Scaling(const Module& module, SizeRelations& relations, bool with_remainders);

  // Makes units smaller until the arrays, given by their dimensions, are small or can be no
  // smaller. Returns whether any unit changed.
  bool reduce(std::span<const Ints> arrays);
  // A size or an offset along a dimension.
  int64_t scaled(int64_t dimension, int64_t number) const;

 private:
  // Of tied dimensions.
  struct Scale {
    Ints numbers, exact_numbers;
    int64_t old_unit = 1, unit = 1, least_unit = 1;
    bool is_final = false;
    bool is_in_product = false;
  };

  static void choose_unit(Scale& scale, bool with_remainders);
  int64_t size(int64_t dimension) const { return scaled(dimension, relations_.sizes[dimension]); }
  bool can_divide(int64_t scale, int64_t factor) const;
  bool make_smaller(int64_t scale);
  bool balance_products(Ints& chosen, int64_t factor, int& attempts) const;

  const SizeRelations& relations_;
  Ints scale_of_;  // By dimension.
  std::vector<Scale> scales_;
};

}  // namespace hlod::eval
