// Choosing rules, and the rules for elementwise operations and control flow.
#include "tests/support/random_module.h"

#include <numeric>

#include "ir/syntax/literal_text.h"
#include "tests/support/random_terms.h"

namespace hlod::test {

using enum ElementType;
using Inputs = ModuleWriter::Inputs;

std::string random_module(uint64_t seed) { return RandomTerms(seed).module(); }

std::string RandomTerms::module() {
  out_.open(Inputs::kParameters);
  std::vector<Term> results;
  while (remaining_-- > 0 || results.empty()) {
    Ints sizes(random_.between(0, 3));
    for (int64_t& size : sizes) size = any_size();
    const Term result = term(Shape::array(any_type(), sizes));
    if (!random_.one_in(8)) results.push_back(result);
  }
  out_.close(out_.tuple(results));
  return out_.text();
}

ElementType RandomTerms::any_type() {
  return one_of({kF32, kF32, kF32, kF32, kS32, kS32, kS32, kPred, kPred, kU32, kS8, kU8, kS64,
                 kBF16, kF16, kF64});
}

int64_t RandomTerms::any_size() { return random_.one_in(40) ? 0 : random_.between(1, 4); }

Ints RandomTerms::any_permutation(int64_t rank) {
  Ints order(rank);
  std::iota(order.begin(), order.end(), 0);
  for (int64_t i = 1; i < rank; ++i) std::swap(order[i], order[random_.between(0, i)]);
  return order;
}

Term RandomTerms::term(const Shape& shape) {
  const auto depth = std::ssize(active_rules_);
  if (remaining_ <= 0 || random_.between(1, 7) <= depth) return leaf(shape);
  --remaining_;
  const Rule rule = choose_rule(shape);
  active_rules_.push_back(rule);
  Term result = (this->*rule)(shape);
  active_rules_.pop_back();
  return result;
}

RandomTerms::Rule RandomTerms::choose_rule(const Shape& shape) {
  using R = RandomTerms;
  std::vector<Rule> rules = {&R::unary,     &R::unary,   &R::binary,    &R::binary,
                             &R::binary,    &R::binary,  &R::select,    &R::convert,
                             &R::broadcast, &R::reshape, &R::transpose, &R::through_tuple};
  if (shape.type() == kPred) rules.insert(rules.end(), 6, &R::compare);
  if (out_.depth() < 4) rules.insert(rules.end(), {&R::call, &R::conditional, &R::loop});
  if (shape.rank() > 0) {
    rules.insert(rules.end(),
                 {&R::reverse, &R::concatenate, &R::dynamic_update_slice, &R::scatter, &R::sort});
  }
  // The rest may ask for larger operands.
  if (shape.element_count() <= 64 && shape.rank() <= 3) {
    rules.push_back(&R::reduce);
    if (shape.type() != kPred) rules.push_back(&R::dot);
    if (shape.rank() > 0) {
      rules.insert(rules.end(), {&R::slice, &R::slice, &R::pad, &R::dynamic_slice, &R::gather,
                                 &R::reduce_window});
    }
  }
  const bool can_repeat =
      !active_rules_.empty() && std::ranges::count(rules, active_rules_.back()) > 0;
  return can_repeat && random_.one_in(4) ? active_rules_.back()
                                         : rules[random_.bits() % rules.size()];
}

Term RandomTerms::leaf(const Shape& shape) {
  std::vector<Term> known = out_.terms();
  std::erase_if(known, [&](const Term& term) { return term.shape != shape; });
  if (!known.empty() && random_.one_in(2)) return known[random_.bits() % known.size()];
  if (random_.one_in(4)) return constant(shape);
  if (shape.rank() > 0 && shape.type() != kPred && random_.one_in(10)) return iota(shape);
  return out_.depth() == 1 ? out_.input({"", shape}) : out_.capture([&] { return leaf(shape); });
}

Term RandomTerms::constant(const Shape& shape) {
  const bool is_splat = shape.rank() == 0 || !random_.one_in(3);
  const Shape stored = is_splat && !random_.one_in(4) ? Shape::scalar(shape.type()) : shape;
  Literal value = sample_value(stored, one_of({Sampling::kOrdinary, Sampling::kMixed}), random_);
  if (is_splat && !random_.one_in(4)) {
    const double number = one_of({0.0, 0.0, 1.0, 1.0, -0.0, -1.0, 2.0, 0.5, 4.0});
    for (int64_t i = 0; i < stored.element_count(); ++i) value.set_real(i, number);
  }
  std::string text;
  append_literal(text, value);
  const Term result = out_.add_raw(stored, "constant", text);
  return stored == shape ? result : out_.add(shape, "broadcast", {result}, "dimensions={}");
}

Term RandomTerms::scalar(ElementType type, const std::string& value) {
  return out_.add_raw(Shape::scalar(type), "constant", value);
}

Term RandomTerms::unary(const Shape& shape) {
  const ElementType type = shape.type();
  const char* opcode = one_of({"not", "not", "copy"});
  if (is_float(type)) {
    opcode = one_of({"negate", "negate", "abs", "exponential", "log", "sqrt", "rsqrt", "tanh",
                     "floor", "sign", "copy"});
  } else if (is_signed_integer(type)) {
    opcode = one_of({"negate", "negate", "abs", "not", "sign", "popcnt", "copy"});
  }
  const Term operand = term(shape);
  if (random_.one_in(8)) out_.add(shape, opcode, {operand});
  return out_.add(shape, opcode, {operand});
}

Term RandomTerms::binary(const Shape& shape) {
  const char* opcode = one_of({"and", "or", "xor"});
  if (is_integer(shape.type()) && random_.one_in(6)) {
    opcode = one_of({"shift-left", "shift-right-logical", "shift-right-arithmetic"});
  } else if (is_float(shape.type()) || (is_integer(shape.type()) && !random_.one_in(4))) {
    opcode = one_of({"add", "add", "subtract", "multiply", "multiply", "divide", "remainder",
                     "maximum", "minimum", "power"});
  }
  const Term a = term(shape);
  const Term b = random_.one_in(8) ? a : random_.one_in(2) ? constant(shape) : term(shape);
  return out_.add(shape, opcode, random_.one_in(4) ? std::vector{b, a} : std::vector{a, b});
}

Term RandomTerms::compare(const Shape& shape) {
  const Shape compared = shape.with_type(any_type());
  const std::string attributes =
      std::string("direction=") + one_of({"EQ", "NE", "LT", "LE", "GT", "GE"});
  const Term a = term(compared);
  const Term b = random_.one_in(6) ? a : random_.one_in(2) ? constant(compared) : term(compared);
  return out_.add(shape, "compare", {a, b}, attributes);
}

Term RandomTerms::select(const Shape& shape) {
  if (shape.type() != kPred && random_.one_in(3))
    return out_.add(shape, "clamp", {leaf(shape), term(shape), leaf(shape)});
  return out_.add(shape, "select", {term(shape.with_type(kPred)), term(shape), term(shape)});
}

Term RandomTerms::convert(const Shape& shape) {
  const Shape from = shape.with_type(any_type());
  const Term operand = random_.one_in(3) ? out_.add(from, "convert", {term(shape)}) : term(from);
  return out_.add(shape, "convert", {operand});
}

Term RandomTerms::through_tuple(const Shape& shape) {
  Term pair = out_.tuple({leaf(Shape::scalar(any_type())), term(shape)});
  if (random_.one_in(2)) pair = out_.tuple({out_.element(pair, 0), out_.element(pair, 1)});
  if (random_.one_in(3)) pair = out_.element(out_.tuple({pair}), 0);
  return out_.element(pair, 1);
}

Term RandomTerms::call(const Shape& shape) {
  out_.open(Inputs::kParameters);
  const auto [name, arguments] = out_.close(term(shape));
  Term first = out_.add(shape, "call", arguments, "to_apply=" + name);
  if (!random_.one_in(3)) return first;
  std::vector<Term> others;
  for (const Term& argument : arguments) others.push_back(leaf(argument.shape));
  return out_.add(shape, shape.type() == kPred ? "xor" : "subtract",
                  {first, out_.add(shape, "call", others, "to_apply=" + name)});
}

Term RandomTerms::conditional(const Shape& shape) {
  const bool is_indexed = random_.one_in(2);
  std::vector<Term> operands = {term(Shape::scalar(is_indexed ? kS32 : kPred))};
  std::vector<std::string> names(is_indexed ? 3 : 2);
  for (std::string& name : names) {
    out_.open(Inputs::kOneTuple);
    const ModuleWriter::Callee branch = out_.close(term(shape));
    name = branch.name;
    operands.push_back(out_.tuple(branch.arguments));
  }
  return out_.add(shape, "conditional", operands,
                  is_indexed
                      ? "branch_computations={" + names[0] + ", " + names[1] + ", " + names[2] + "}"
                      : "true_computation=" + names[0] + ", false_computation=" + names[1]);
}

// The state is a counter, two values that change, and whatever else the body takes in.
Term RandomTerms::loop(const Shape& shape) {
  const std::vector<Term> initial = {scalar(kS32, "0"), term(shape), leaf(shape)};
  out_.open(Inputs::kOneTuple);
  for (const Term& value : initial) out_.input(value);
  const Term counter = out_.inputs()[0], carried = out_.inputs()[1];
  std::vector<Term> next = {
      out_.add(counter.shape, "add", {counter, scalar(kS32, "1")}),
      out_.add(shape, shape.type() == kPred ? "xor" : "add", {carried, term(shape)}),
      random_.one_in(2) ? carried : term(shape)};
  if (random_.one_in(4)) std::swap(next[1], next[2]);
  if (random_.one_in(4)) {
    out_.add(Shape::token(), "outfeed", {leaf(shape), out_.add(Shape::token(), "after-all", {})},
             "outfeed_shape=" + shape.text());
  }
  next.insert(next.end(), out_.inputs().begin() + std::ssize(next), out_.inputs().end());
  const auto [body, state] = out_.close(out_.tuple(next));

  out_.open(Inputs::kOneTuple);
  for (const Term& value : state) out_.input(value);
  const Term trips = scalar(kS32, std::to_string(random_.between(0, 3)));
  const std::string condition = out_.close(out_.add(Shape::scalar(kPred), "compare",
                                                    {out_.inputs()[0], trips}, "direction=LT"))
                                    .name;
  const Term final_state = out_.add(tuple_shape_of(state), "while", {out_.tuple(state)},
                                    "condition=" + condition + ", body=" + body);
  return out_.element(final_state, random_.between(1, 2));
}

}  // namespace hlod::test
