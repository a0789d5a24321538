// Writes HLO text from the inside out: a callee takes what it needs from its caller as it goes.
#pragma once

#include <string>
#include <vector>

#include "ir/core/shape.h"

namespace hlod::test {

struct Term {
  std::string name;
  Shape shape;
};

Shape tuple_shape_of(const std::vector<Term>& terms);

class ModuleWriter {
 public:
  // How a computation receives its inputs.
  enum class Inputs : uint8_t { kParameters, kOneTuple };

  struct Callee {
    std::string name;
    std::vector<Term> arguments;  // In the caller.
  };

  // Computations nest: instructions go to the innermost open one.
  void open(Inputs inputs);
  Callee close(const Term& root);
  size_t depth() const { return scopes_.size(); }

  // `arguments` is the text in the parentheses, and `attributes` has no leading comma.
  Term add_raw(const Shape& shape, const std::string& opcode, const std::string& arguments,
               const std::string& attributes = "");
  Term add(const Shape& shape, const std::string& opcode, const std::vector<Term>& operands,
           const std::string& attributes = "");
  Term tuple(const std::vector<Term>& elements) {
    return add(tuple_shape_of(elements), "tuple", elements);
  }
  Term element(const Term& tuple, int64_t index);

  // The next input of the open computation, for which its caller passes `argument`.
  Term input(const Term& argument);
  // Calls `make` with the caller open, and passes in what it gives.
  template <typename Make>
  Term capture(Make make) {
    Scope inner = std::move(scopes_.back());
    scopes_.pop_back();
    const Term argument = make();
    scopes_.push_back(std::move(inner));
    return input(argument);
  }

  const std::vector<Term>& terms() const { return scopes_.back().terms; }
  const std::vector<Term>& inputs() const { return scopes_.back().inputs; }
  const std::string& text() const { return text_; }

 private:
  struct Scope {
    Inputs kind;
    std::string body;
    std::vector<Term> terms, inputs, arguments;
  };

  std::vector<Scope> scopes_;
  std::string text_ = "HloModule random\n";
  int next_number_ = 0;
};

}  // namespace hlod::test
