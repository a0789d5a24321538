// The parts of `random_module`. Each rule makes a value of the shape asked for, and asks in turn
// for the operands that it needs.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "ir/eval/sample_values.h"
#include "tests/support/module_writer.h"

namespace hlod::test {

class RandomTerms {
 public:
  explicit RandomTerms(uint64_t seed) : random_(seed) {}

  std::string module();

 private:
  using Rule = Term (RandomTerms::*)(const Shape&);

  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[random_.bits() % choices.size()];
  }

  // random_module.cc
  ElementType any_type();
  int64_t any_size();
  Ints any_permutation(int64_t rank);
  Term term(const Shape& shape);
  Rule choose_rule(const Shape& shape);
  Term leaf(const Shape& shape);
  Term constant(const Shape& shape);
  Term scalar(ElementType type, const std::string& value);
  Term unary(const Shape& shape);
  Term binary(const Shape& shape);
  Term compare(const Shape& shape);
  Term select(const Shape& shape);
  Term convert(const Shape& shape);
  Term through_tuple(const Shape& shape);
  Term call(const Shape& shape);
  Term conditional(const Shape& shape);
  Term loop(const Shape& shape);

  // random_arrays.cc
  struct Monoid {
    std::string to_apply;
    Term identity;
  };
  Monoid any_monoid(ElementType type);
  std::vector<Term> with_indices(std::vector<Term> operands);
  Term iota(const Shape& shape);
  Term broadcast(const Shape& shape);
  Term reshape(const Shape& shape);
  Term transpose(const Shape& shape);
  Term reverse(const Shape& shape);
  Term slice(const Shape& shape);
  Term pad(const Shape& shape);
  Term concatenate(const Shape& shape);
  Term dynamic_slice(const Shape& shape);
  Term dynamic_update_slice(const Shape& shape);
  Term gather(const Shape& shape);
  Term scatter(const Shape& shape);
  Term reduce(const Shape& shape);
  Term reduce_window(const Shape& shape);
  Term dot(const Shape& shape);
  Term sort(const Shape& shape);

  Random random_;
  ModuleWriter out_;
  int remaining_ = 40;  // Operations still to choose. Each takes a few instructions.
  std::vector<Rule> active_rules_;
};

}  // namespace hlod::test
