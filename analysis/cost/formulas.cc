#include "analysis/cost/formulas.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "ir/core/attribute_views.h"

namespace hlod {
namespace {

constexpr double kPointerBytes = 8;
// Of one dimension of a window. Past it, only some taps are counted, and scaled up.
constexpr int64_t kMostTapsCounted = 1 << 16;

__extension__ using Index = __int128;

Index floor_divide(Index a, Index b) { return a / b - (a % b < 0 ? 1 : 0); }

// The x in [0, modulus) with a * x = 1, for coprime arguments.
Index modular_inverse(Index a, Index modulus) {
  Index x = 0, next_x = 1;
  for (Index r = modulus, next_r = a % modulus; next_r != 0;) {
    const Index quotient = r / next_r;
    x = std::exchange(next_x, x - quotient * next_x);
    r = std::exchange(next_r, r - quotient * next_r);
  }
  return (x % modulus + modulus) % modulus;
}

// How many pairs of a kernel tap and an output position meet a real element of the input. Output
// o reads the dilated input at o * stride + shift, which must be in range and no hole.
double useful_products(const WindowDimension& window, int64_t input, int64_t kernel,
                       int64_t output) {
  if (window.stride < 1 || window.base_dilation < 1 || input < 1 || kernel < 1) return 0;
  const Index common = std::gcd(window.stride, window.base_dilation);
  const Index period = window.base_dilation / common;
  const Index inverse = modular_inverse(window.stride / common, period);
  const Index last_input = Index{input - 1} * window.base_dilation;
  const int64_t sampled = std::min(kernel, kMostTapsCounted);
  double products = 0;
  for (int64_t sample = 0; sample < sampled; ++sample) {
    const Index tap = Index{sample} * kernel / sampled;
    const Index shift = tap * window.window_dilation - window.padding_low;
    if (shift % common != 0) continue;
    const Index phase = (-shift / common % period + period) * inverse % period;
    const Index first = std::max<Index>(0, -floor_divide(shift, window.stride));
    const Index last =
        std::min<Index>(Index{output} - 1, floor_divide(last_input - shift, window.stride));
    if (first > last) continue;
    products += static_cast<double>(floor_divide(last - phase, period) -
                                    floor_divide(first - 1 - phase, period));
  }
  return std::round(products * (static_cast<double>(kernel) / static_cast<double>(sampled)));
}

}  // namespace

double extent_of(const Shape& shape, int64_t d) {
  if (d < 0) d += shape.rank();
  const bool exists = d >= 0 && d < shape.rank() && shape.dimension(d) != Shape::kUnbounded;
  return exists ? static_cast<double>(shape.dimension(d)) : 1;
}

const Shape& operand_shape(const Module& module, const Instruction& instruction, size_t i) {
  static const Shape kAbsent;
  return i < instruction.operands.size() ? module[instruction.operands[i]].shape : kAbsent;
}

const Shape& first_result(const Shape& shape) {
  return shape.tuple_size() > 0 ? shape.element(0) : shape;
}

double shallow_bytes(const Shape& shape) {
  return shape.is_tuple() ? kPointerBytes * static_cast<double>(shape.tuple_size())
                          : bytes_in_shape(shape);
}

double operand_bytes(const Module& module, const Instruction& instruction) {
  double bytes = 0;
  for (const InstructionId operand : instruction.operands)
    bytes += shallow_bytes(module[operand].shape);
  return bytes;
}

double dot_flops(const Shape& lhs, const Shape& result, IntSpan lhs_contracting) {
  double flops = 2 * elements_of(result);
  for (const int64_t d : lhs_contracting) flops *= extent_of(lhs, d);
  return flops;
}

double convolution_flops(const Attributes& attributes, const Shape& input, const Shape& kernel,
                         const Shape& output) {
  if (attributes.ints(Attr::kDimLabels).empty()) return 0;
  const ConvolutionDimensions labels = convolution_dimensions_of(attributes);
  const std::vector<WindowDimension> window = window_of(attributes);
  const auto per_group = [&](int64_t d, Attr groups) {
    return std::floor(extent_of(input, d) /
                      static_cast<double>(std::max<int64_t>(attributes.integer(groups, 1), 1)));
  };
  const auto size = [](const Shape& shape, int64_t d) {
    return static_cast<int64_t>(extent_of(shape, d));
  };
  double flops = 2 * per_group(labels.input_batch, Attr::kBatchGroupCount) *
                 per_group(labels.input_feature, Attr::kFeatureGroupCount) *
                 extent_of(output, labels.output_feature);
  for (size_t i = 0; i < std::min(window.size(), labels.input_spatial.size()); ++i) {
    flops *= useful_products(window[i], size(input, labels.input_spatial[i]),
                             size(kernel, labels.kernel_spatial[i]),
                             size(output, labels.output_spatial[i]));
  }
  return flops;
}

double triangular_solve_flops(const Shape& matrix, const Shape& right_hand_side) {
  return 2 * extent_of(matrix, -1) * elements_of(right_hand_side);
}

double cholesky_flops(const Shape& matrix) {
  return std::floor(elements_of(matrix) * extent_of(matrix, -1) / 3);
}

}  // namespace hlod
