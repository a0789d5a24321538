#include "ir/eval/spare_arrays.h"

#include <algorithm>
#include <utility>

namespace hlod::eval {
namespace {

constexpr size_t kLeastSpareBytes = size_t{64} << 10, kMostSpareBytes = size_t{128} << 20;
constexpr size_t kMostSpareArrays = 16;

}  // namespace

void SpareArrays::salvage(const Value& value) {
  Literal* array = value.exclusive_array();
  if (!array || array->bytes().size() < kLeastSpareBytes || array->bytes().size() > kMostSpareBytes)
    return;
  bytes_ += array->bytes().size();
  arrays_.insert(arrays_.begin(), std::move(*array));
  for (; bytes_ > kMostSpareBytes || arrays_.size() > kMostSpareArrays; arrays_.pop_back())
    bytes_ -= arrays_.back().bytes().size();
}

Literal SpareArrays::take(const Shape& shape) {
  if (shape.element_count() * byte_width(shape.type()) < int64_t{kLeastSpareBytes})
    return Literal(shape);
  const auto spare = std::ranges::find(arrays_, shape, &Literal::shape);
  if (spare == arrays_.end()) return Literal(shape);
  Literal array = std::move(*spare);
  arrays_.erase(spare);
  bytes_ -= array.bytes().size();
  return array;
}

}  // namespace hlod::eval
