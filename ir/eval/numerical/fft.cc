// The four Fourier transforms.
#include <algorithm>
#include <bit>
#include <eigen3/unsupported/Eigen/FFT>
#include <numbers>
#include <type_traits>
#include <vector>

#include "ir/eval/indexing.h"
#include "ir/eval/kernels/lanes.h"
#include "ir/eval/operation.h"
#include "ir/eval/wide_arrays.h"

namespace hlod::eval {
namespace {

// The forward transform of lines of one length.
class LineTransform {
 public:
  // Eigen spends p steps on an element for each prime factor p of the length. Where that is too
  // many, Bluestein's algorithm makes the transform a convolution whose length is a power of two.
  explicit LineTransform(int64_t length) : length_(length) {
    fft_.SetFlag(Eigen::FFT<double>::HalfSpectrum);
    constexpr int64_t kLargestDirectFactor = 31;
    int64_t rest = length;
    for (int64_t factor = 2; factor <= kLargestDirectFactor; ++factor) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return;
    const size_t padded = std::bit_ceil(static_cast<size_t>(2 * length));
    signal_.resize(padded);
    spectrum_.resize(padded);
    filter_.resize(padded);
    for (int64_t i = 0; i < length; ++i) {
      const double turns = static_cast<double>(i * i % (2 * length)) / static_cast<double>(length);
      chirp_.push_back(std::polar(1.0, -std::numbers::pi * turns));
      signal_[i] = signal_[(padded - i) % padded] =
          std::conj(chirp_[i]) / static_cast<double>(padded);
    }
    fft_.fwd(filter_.data(), signal_.data(), std::ssize(signal_));
  }

  // Of a real signal, it gives only the first length / 2 + 1.
  template <typename Number>
  void operator()(const Number* from, Complex* to) {
    if (chirp_.empty()) return fft_.fwd(to, from, length_);
    std::ranges::fill(signal_, 0);
    for (int64_t i = 0; i < length_; ++i) signal_[i] = from[i] * chirp_[i];
    fft_.fwd(spectrum_.data(), signal_.data(), std::ssize(signal_));
    for (size_t i = 0; i < filter_.size(); ++i) spectrum_[i] = std::conj(spectrum_[i] * filter_[i]);
    fft_.fwd(signal_.data(), spectrum_.data(), std::ssize(signal_));
    const int64_t count = std::is_same_v<Number, Complex> ? length_ : length_ / 2 + 1;
    for (int64_t i = 0; i < count; ++i) to[i] = std::conj(signal_[i]) * chirp_[i];
  }

 private:
  int64_t length_;
  Eigen::FFT<double> fft_;
  std::vector<Complex> chirp_, filter_, signal_, spectrum_;
};

// Spends the steps, and returns the nanoseconds that one line takes.
double claim_transforms(const Operation& op, int64_t elements, int64_t length) {
  if (length > int64_t{1} << 28) throw Error("its length is above 2^28");
  const auto depth = static_cast<double>(std::bit_width(static_cast<uint64_t>(length)));
  op.budget.spend(static_cast<double>(elements) * depth);
  op.budget.require(sizeof(Complex) * static_cast<double>(elements + 16 * length));
  return depth * static_cast<double>(length);
}

// The first half of the spectrum of each row of a real array.
std::vector<Complex> half_spectra(const Operation& op, const Literal& array) {
  const int64_t length = array.shape().dimensions().back(), half = length / 2 + 1;
  const int64_t rows = array.shape().element_count() / length;
  const ElementType type = array.shape().type();
  const double nanoseconds = claim_transforms(op, rows * length, length);
  std::vector<Complex> spectra(rows * half);
  for_each_range(rows, nanoseconds, [&](int64_t begin, int64_t end) {
    LineTransform transform(length);
    std::vector<double> line(length);
    for (int64_t row = begin; row < end; ++row) {
      widen(type, &array.bytes()[row * length * byte_width(type)], line.data(), length);
      transform(line.data(), &spectra[row * half]);
    }
  });
  return spectra;
}

void transform_along(const Operation& op, std::vector<Complex>& numbers, const Shape& shape,
                     int64_t dimension, bool is_inverse) {
  const int64_t length = shape.dimension(dimension),
                stride = strides_of(shape.dimensions())[dimension];
  if (length == 1) return;
  const double nanoseconds = claim_transforms(op, std::ssize(numbers), length);
  const double scale = is_inverse ? 1 / static_cast<double>(length) : 1;
  const Ints starts = offsets_along(shape, other_dimensions(shape.rank(), {&dimension, 1}));
  for_each_range(std::ssize(starts), nanoseconds, [&](int64_t begin, int64_t end) {
    LineTransform transform(length);
    std::vector<Complex> line(length), result(length);
    for (const int64_t start : IntSpan(starts).subspan(begin, end - begin)) {
      for (int64_t i = 0; i < length; ++i) line[i] = numbers[start + i * stride];
      transform(line.data(), result.data());
      // The inverse is the same transform, read backwards.
      for (int64_t i = 0; i < length; ++i)
        numbers[start + i * stride] = result[is_inverse && i > 0 ? length - i : i] * scale;
    }
  });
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
  const int64_t first = shape.rank() - std::ssize(op.ints(Attr::kFftLength));
  int64_t last = shape.rank() - 1;
  const bool halves = is_float(shape.type()) && first <= last && shape.dimension(last) > 1;
  std::vector<Complex> numbers =
      halves ? half_spectra(op, op.operand(0)) : widened<Complex>(op.operand(0));
  if (halves) {
    Ints sizes = shape.dimensions();
    sizes.back() = sizes.back() / 2 + 1;
    shape = Shape::array(shape.type(), sizes);
    --last;
  }
  for (int64_t d = first; d <= last; ++d) {
    if (d == last && type == "IRFFT") {
      numbers = with_mirrored_half(numbers, shape.dimension(last), op.shape.dimension(last));
      shape = op.shape;
    }
    transform_along(op, numbers, shape, d, is_inverse);
  }
  Literal result = narrowed(numbers, shape.with_type(op.shape.type()));
  if (shape.dimensions() == op.shape.dimensions()) return result;
  return resized(result, op.shape.dimensions());
}

}  // namespace hlod::eval
