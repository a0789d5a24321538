#include "ir/eval/value.h"

#include <algorithm>
#include <utility>

#include "ir/eval/element.h"

namespace hlod::eval {
namespace {

struct HeldLiteral {
  HeldLiteral(Literal value, Budget& budget) : literal(std::move(value)), budget(budget) {
    budget.hold(value_bytes(literal.shape()));
  }
  HeldLiteral(const HeldLiteral&) = delete;
  HeldLiteral& operator=(const HeldLiteral&) = delete;
  ~HeldLiteral() { budget.release(value_bytes(literal.shape())); }

  Literal literal;
  Budget& budget;
};

}  // namespace

Value Value::own(Literal literal, Budget& budget) {
  const auto held = std::make_shared<const HeldLiteral>(std::move(literal), budget);
  return share({held, &held->literal});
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

Literal Value::to_literal(const Shape& declared, Budget& budget) const {
  const auto copy = [&](const auto& self, const Value& value, const Shape& shape,
                        double& bytes) -> Literal {
    if (value.is_tuple()) {
      std::vector<Literal> elements;
      for (int64_t i = 0; i < shape.tuple_size(); ++i) {
        elements.push_back(self(self, value.element(i), shape.element(i), bytes));
      }
      return Literal::tuple(std::move(elements));
    }
    if (!shape.is_array()) return Literal(shape);
    const Ints& sizes = value.array().shape().dimensions();
    const Shape actual = sizes == shape.dimensions() ? shape : Shape::array(shape.type(), sizes);
    budget.require(bytes += value_bytes(actual));
    return convert_array(value.array(), actual);
  };
  double bytes = 0;
  return copy(copy, *this, declared, bytes);
}

}  // namespace hlod::eval
