// How the sizes of a module's arrays depend on each other, and where else those sizes appear.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ir/core/module.h"
#include "support/id.h"

namespace hlod::eval {

// Each dimension of each array has a number. Tied dimensions must be scaled by the same factor.
class SizeRelations {
 public:
  // Two lists of dimensions whose sizes have the same product, as around a reshape.
  using EqualProducts = std::array<Ints, 2>;
  // A size or an offset along `dimension`: number `position` of an attribute.
  struct AttributeNumber {
    InstructionId id;
    Attr key;
    size_t position;
    int64_t dimension;
  };
  // An operand that is a constant index along `dimension`.
  struct StartIndex {
    InstructionId id;
    uint32_t operand;
    int64_t value, dimension;
  };

  explicit SizeRelations(const Module& module);

  // Those of all arrays in the instruction's shape, in order.
  const Ints& dimensions(InstructionId id) const { return dimensions_.get(id); }
  void tie(IntSpan a, IntSpan b);
  // The same dimension for all that are tied.
  int64_t representative(int64_t dimension);

  Ints sizes;   // By dimension.
  Ints pinned;  // These must keep their size.
  Ints exact;   // These must be scaled with no remainder.
  std::vector<EqualProducts> products;
  std::vector<AttributeNumber> attribute_numbers;
  std::vector<StartIndex> start_indices;

 private:
  void add_dimensions(const Shape& shape, Ints& dimensions);
  const Ints& of_operand(InstructionId id, size_t i) const {
    return dimensions(module_[id].operands[i]);
  }
  void relate(InstructionId id);
  bool relate_values_passed_on(InstructionId id);
  void relate_call(InstructionId id, size_t callee, size_t first_operand, size_t operand_count);
  void relate_reshape(InstructionId id);
  void relate_dot(InstructionId id);
  void relate_convolution(InstructionId id);
  void relate_window(InstructionId id, IntSpan spatial);
  void relate_gather_or_scatter(InstructionId id);
  void relate_start_indices(InstructionId id, uint32_t first, IntSpan block);
  void tie_all(InstructionId id, size_t pinned_at_end = 0);
  void pin(IntSpan dimensions) {
    pinned.insert(pinned.end(), dimensions.begin(), dimensions.end());
  }

  const Module& module_;
  SideTable<InstructionId, Ints> dimensions_;
  Ints parents_;
};

}  // namespace hlod::eval
