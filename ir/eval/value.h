#pragma once

#include <memory>
#include <span>
#include <vector>

#include "ir/core/literal.h"
#include "ir/eval/context.h"

namespace hlod::eval {

// A value while the evaluator runs. Copies share their arrays, so tuples, calls and loops move no
// elements. An array's dimensions are those that it has at run time, and its layout means nothing.
class Value {
 public:
  Value() = default;
  // Counts against the budget for as long as any of it is alive.
  static Value own(Literal literal, Budget& budget);
  // The literal must outlive the value. Throws Error if it is elided.
  static Value borrow(const Literal& literal);
  static Value tuple(std::vector<Value> elements);

  bool is_tuple() const { return elements_ != nullptr; }
  const Literal& array() const { return *array_; }  // Or a token.
  std::span<const Value> elements() const { return *elements_; }
  const Value& element(size_t i) const { return (*elements_)[i]; }

  // The array, if the evaluator made it and nothing else refers to it. It may then be moved from.
  // A borrowed one has no owner, and so a count of zero.
  Literal* exclusive_array() const {
    return array_.use_count() == 1 ? const_cast<Literal*>(array_.get()) : nullptr;
  }

  // A copy with the types and layouts of `declared`.
  Literal to_literal(const Shape& declared, Budget& budget) const&;
  // The same, but it takes the arrays that need no copy.
  Literal to_literal(const Shape& declared, Budget& budget) &&;

 private:
  static Value share(std::shared_ptr<const Literal> literal);
  // `bytes` counts what is copied so far.
  Literal to_literal(const Shape& declared, Budget& budget, bool may_take, double& bytes) const;

  std::shared_ptr<const Literal> array_;
  std::shared_ptr<const std::vector<Value>> elements_;
};

}  // namespace hlod::eval
