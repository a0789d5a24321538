// The three batch-norm opcodes.
#include <absl/strings/numbers.h>

#include <cmath>
#include <vector>

#include "ir/eval/indexing.h"
#include "ir/eval/operation.h"
#include "ir/eval/wide_arrays.h"

namespace hlod::eval {
namespace {

using Reals = std::vector<double>;

// Operand 0, seen as samples of its features.
class Features {
 public:
  explicit Features(const Operation& op) {
    op.require_scratch(2 * sizeof(double));
    const Shape& shape = op.operand(0).shape();
    const int64_t dimension = op.attributes().integer(Attr::kFeatureIndex);
    count_ = shape.dimension(dimension);
    stride_ = strides_of(shape.dimensions())[dimension];
    elements_ = shape.element_count();
    if (!absl::SimpleAtod(std::string(op.attributes().text(Attr::kEpsilon)), &epsilon_)) {
      throw Error("its epsilon is not a number");
    }
  }

  double samples() const { return static_cast<double>(elements_) / static_cast<double>(count_); }
  double deviation(double variance) const { return std::sqrt(variance + epsilon_); }

  // Both call `term(element, feature)`.
  template <typename Term>
  Reals map(Term term) const {
    Reals result(elements_);
    for (int64_t i = 0; i < elements_; ++i) result[i] = term(i, i / stride_ % count_);
    return result;
  }
  template <typename Term>
  Reals sum(Term term) const {
    Reals sums(count_);
    for (int64_t i = 0; i < elements_; ++i)
      sums[i / stride_ % count_] += term(i, i / stride_ % count_);
    return sums;
  }

 private:
  int64_t count_, stride_, elements_;
  double epsilon_ = 0;
};

Literal normalized(const Operation& op, const Features& features, const Reals& mean,
                   const Reals& variance) {
  const Literal &x = op.operand(0), &scale = op.operand(1), &offset = op.operand(2);
  return narrowed(features.map([&](int64_t i, int64_t f) {
    return (x.real(i) - mean[f]) / features.deviation(variance[f]) * scale.real(f) + offset.real(f);
  }),
                  op.output(0));
}

}  // namespace

Literal run_batch_norm_inference(const Operation& op) {
  const Features features(op);
  return normalized(op, features, widened<double>(op.operand(3)), widened<double>(op.operand(4)));
}

Literal run_batch_norm_training(const Operation& op) {
  const Features features(op);
  const Literal& x = op.operand(0);
  const Reals mean =
      features.sum([&](int64_t i, int64_t) { return x.real(i) / features.samples(); });
  const Reals variance = features.sum(
      [&](int64_t i, int64_t f) { return std::pow(x.real(i) - mean[f], 2) / features.samples(); });
  return op.pack({normalized(op, features, mean, variance), narrowed(mean, op.output(1)),
                  narrowed(variance, op.output(2))});
}

Literal run_batch_norm_grad(const Operation& op) {
  const Features features(op);
  const Literal &x = op.operand(0), &scale = op.operand(1), &mean = op.operand(2);
  const Literal &variance = op.operand(3), &gradient = op.operand(4);
  const auto standardized = [&](int64_t i, int64_t f) {
    return (x.real(i) - mean.real(f)) / features.deviation(variance.real(f));
  };
  const Reals of_offset = features.sum([&](int64_t i, int64_t) { return gradient.real(i); });
  const Reals of_scale =
      features.sum([&](int64_t i, int64_t f) { return gradient.real(i) * standardized(i, f); });
  const Reals of_operand = features.map([&](int64_t i, int64_t f) {
    const double through_statistics =
        (of_offset[f] + standardized(i, f) * of_scale[f]) / features.samples();
    return scale.real(f) / features.deviation(variance.real(f)) *
           (gradient.real(i) - through_statistics);
  });
  return op.pack({narrowed(of_operand, op.output(0)), narrowed(of_scale, op.output(1)),
                  narrowed(of_offset, op.output(2))});
}

}  // namespace hlod::eval
