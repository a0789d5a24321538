// The four Fourier transforms.
#include <numbers>
#include <vector>

#include "ir/eval/indexing.h"
#include "ir/eval/operation.h"
#include "ir/eval/wide_arrays.h"

namespace hlod::eval {
namespace {

int64_t smallest_factor(int64_t n) {
  for (int64_t factor = 2; factor * factor <= n; ++factor) {
    if (n % factor == 0) return factor;
  }
  return n;
}

// Cooley and Tukey's algorithm, for any length.
class LineTransform {
 public:
  LineTransform(int64_t length, bool is_inverse) : roots_(length) {
    const double angle = (is_inverse ? 2 : -2) * std::numbers::pi / static_cast<double>(length);
    for (int64_t i = 0; i < length; ++i)
      roots_[i] = std::polar(1.0, angle * static_cast<double>(i));
  }

  double steps_per_element() const {
    int64_t steps = 1;
    for (int64_t n = std::ssize(roots_); n > 1; n /= smallest_factor(n))
      steps += smallest_factor(n);
    return static_cast<double>(steps);
  }

  std::vector<Complex> operator()(const Complex* line, int64_t stride) const {
    const int64_t length = std::ssize(roots_);
    std::vector<Complex> current(length), next(length);
    for (int64_t i = 0; i < length; ++i) current[i] = line[i * stride];
    // `current` interleaves the transforms of `count` subsequences. Each round merges `radix` of
    // them.
    for (int64_t count = length; count > 1; current.swap(next)) {
      const int64_t radix = smallest_factor(count), known = length / count;
      count /= radix;
      for (int64_t i = 0; i < length; ++i) {
        const int64_t frequency = i / count, first = frequency % known * count * radix + i % count;
        next[i] = current[first];
        for (int64_t r = 1, root = 0; r < radix; ++r) {
          root = (root + frequency * count) % length;
          next[i] += current[first + r * count] * roots_[root];
        }
      }
    }
    return current;
  }

 private:
  std::vector<Complex> roots_;
};

void transform_along(const Operation& op, std::vector<Complex>& numbers, const Shape& shape,
                     int64_t dimension, bool is_inverse) {
  const int64_t length = shape.dimension(dimension),
                stride = strides_of(shape.dimensions())[dimension];
  const LineTransform transform(length, is_inverse);
  op.budget.spend(static_cast<double>(numbers.size()) * transform.steps_per_element());
  const double scale = is_inverse ? 1 / static_cast<double>(length) : 1;
  for (const int64_t start :
       offsets_along(shape, other_dimensions(shape.rank(), {&dimension, 1}))) {
    const std::vector<Complex> line = transform(&numbers[start], stride);
    for (int64_t i = 0; i < length; ++i) numbers[start + i * stride] = line[i] * scale;
  }
}

// The spectrum of a real signal mirrors its first half.
std::vector<Complex> with_mirrored_half(const std::vector<Complex>& halves, int64_t half,
                                        int64_t length) {
  std::vector<Complex> whole;
  for (int64_t start = 0; start < std::ssize(halves); start += half) {
    for (int64_t i = 0; i < length; ++i)
      whole.push_back(i < half ? halves[start + i] : std::conj(halves[start + length - i]));
  }
  return whole;
}

}  // namespace

Literal run_fft(const Operation& op) {
  const std::string_view type = op.attributes().text(Attr::kFftType);
  const bool is_inverse = type.starts_with('I');
  Shape shape = op.operand(0).shape();
  if (shape.element_count() == 0) return Literal(op.shape);
  op.require_scratch(2 * sizeof(Complex));
  std::vector<Complex> numbers = widened<Complex>(op.operand(0));
  const int64_t last = shape.rank() - 1;
  for (int64_t d = shape.rank() - std::ssize(op.ints(Attr::kFftLength)); d <= last; ++d) {
    if (d == last && type == "IRFFT") {
      numbers = with_mirrored_half(numbers, shape.dimension(last), op.shape.dimension(last));
      shape = op.shape;
    }
    transform_along(op, numbers, shape, d, is_inverse);
  }
  return resized(narrowed(numbers, shape.with_type(op.shape.type())), op.shape.dimensions());
}

}  // namespace hlod::eval
