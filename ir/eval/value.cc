#include "ir/eval/value.h"

#include <algorithm>
#include <utility>

#include "ir/eval/element.h"

namespace hlod::eval {
namespace {

struct HeldLiteral {
  HeldLiteral(Literal&& value, Budget& budget)
      : literal(std::move(value)), bytes(value_bytes(literal.shape())), budget(budget) {
    budget.hold(bytes);
  }
  HeldLiteral(const HeldLiteral&) = delete;
  HeldLiteral& operator=(const HeldLiteral&) = delete;
  ~HeldLiteral() { budget.release(bytes); }

  Literal literal;
  double bytes;
  Budget& budget;
};

}  // namespace

Value Value::own(Literal literal, Budget& budget) {
  auto held = std::make_shared<HeldLiteral>(std::move(literal), budget);
  const Literal* owned = &held->literal;
  return share({std::move(held), owned});
}

Value Value::borrow(const Literal& literal) {
  if (literal.is_elided()) throw Error("the dump left out its value, as {...}");
  return share({std::shared_ptr<void>(), &literal});
}

Value Value::share(std::shared_ptr<const Literal> literal) {
  if (!literal->shape().is_tuple()) {
    Value value;
    value.array_ = std::move(literal);
    return value;
  }
  std::vector<Value> elements;
  for (const Literal& element : literal->elements()) elements.push_back(share({literal, &element}));
  return tuple(std::move(elements));
}

Value Value::tuple(std::vector<Value> elements) {
  Value value;
  value.elements_ = std::make_shared<const std::vector<Value>>(std::move(elements));
  return value;
}

Literal Value::to_literal(const Shape& declared, Budget& budget) const& {
  double bytes = 0;
  return to_literal(declared, budget, /*may_take=*/false, bytes);
}

Literal Value::to_literal(const Shape& declared, Budget& budget) && {
  double bytes = 0;
  return to_literal(declared, budget, /*may_take=*/true, bytes);
}

Literal Value::to_literal(const Shape& declared, Budget& budget, bool may_take,
                          double& bytes) const {
  if (is_tuple()) {
    may_take &= elements_.use_count() == 1;
    std::vector<Literal> elements;
    for (int64_t i = 0; i < declared.tuple_size(); ++i)
      elements.push_back(element(i).to_literal(declared.element(i), budget, may_take, bytes));
    return Literal::tuple(std::move(elements));
  }
  if (!declared.is_array()) return Literal(declared);
  const Ints& sizes = array().shape().dimensions();
  const Shape actual =
      sizes == declared.dimensions() ? declared : Shape::array(declared.type(), sizes);
  budget.require(bytes += value_bytes(actual));
  if (may_take && exclusive_array() && array().shape() == actual)
    return std::move(*exclusive_array());
  return convert_array(array(), actual);
}

}  // namespace hlod::eval
