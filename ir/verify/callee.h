#pragma once

#include "ir/verify/check.h"

namespace hlod::verify {

// A computation that the checked instruction calls: only what callers may depend on, which is
// its parameters, the shape and sharding of its root, and its thread.
class Callee {
 public:
  // `title` is what messages call it, such as "the body".
  Callee(Check& check, size_t index, Attr key, std::string_view title);

  // These two are unknown where the instruction is missing or broken.
  const Shape& result() const;
  const Shape& parameter(int64_t number) const;
  int64_t parameter_count() const { return std::ssize(check_.module().parameters(id_)); }

  // These report a difference.
  bool expect_parameter_count(int64_t count) const;
  void expect_parameter(int64_t number, const Shape& expected, Match match) const;
  void expect_scalar_parameter(int64_t number, ElementType type) const;
  void expect_result(const Shape& expected, Match match) const;
  void expect_scalar_result(ElementType type) const;
  // That the operand can be passed for the parameter. The fault is the operand's.
  void expect_argument(int64_t number, int64_t operand, Match match) const;
  void expect_operands_as_arguments(Match match) const;

 private:
  Check& check_;
  ComputationId id_;
  Attr key_;
  std::string_view title_;
};

}  // namespace hlod::verify
