#include "tests/support/module_writer.h"

namespace hlod::test {

Shape tuple_shape_of(const std::vector<Term>& terms) {
  std::vector<Shape> shapes;
  for (const Term& term : terms) shapes.push_back(term.shape);
  return Shape::tuple(shapes);
}

void ModuleWriter::open(Inputs inputs) { scopes_.push_back({inputs}); }

ModuleWriter::Callee ModuleWriter::close(const Term& root) {
  Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  const std::string name = scopes_.empty() ? "main" : "f" + std::to_string(next_number_++);
  scope.body.insert(scope.body.find("  " + root.name + " = ") + 2, "ROOT ");
  text_ += (scopes_.empty() ? "\nENTRY " : "\n") + name + " {\n";
  if (scope.kind == Inputs::kOneTuple)
    text_ += "  state = " + tuple_shape_of(scope.inputs).text_without_layout() + " parameter(0)\n";
  text_ += scope.body + "}\n";
  return {name, scope.arguments};
}

Term ModuleWriter::add_raw(const Shape& shape, const std::string& opcode,
                           const std::string& arguments, const std::string& attributes) {
  Scope& scope = scopes_.back();
  scope.terms.push_back({"v" + std::to_string(next_number_++), shape});
  scope.body += "  " + scope.terms.back().name + " = " + shape.text_without_layout() + " " +
                opcode + "(" + arguments + ")" + (attributes.empty() ? "" : ", ") + attributes +
                "\n";
  return scope.terms.back();
}

Term ModuleWriter::add(const Shape& shape, const std::string& opcode,
                       const std::vector<Term>& operands, const std::string& attributes) {
  std::string names;
  for (const Term& operand : operands) names += (names.empty() ? "" : ", ") + operand.name;
  return add_raw(shape, opcode, names, attributes);
}

Term ModuleWriter::element(const Term& tuple, int64_t index) {
  return add(tuple.shape.element(index), "get-tuple-element", {tuple},
             "index=" + std::to_string(index));
}

Term ModuleWriter::input(const Term& argument) {
  Scope& scope = scopes_.back();
  const std::string number = std::to_string(scope.inputs.size());
  scope.arguments.push_back(argument);
  scope.inputs.push_back(
      scope.kind == Inputs::kParameters
          ? add_raw(argument.shape, "parameter", number)
          : add_raw(argument.shape, "get-tuple-element", "state", "index=" + number));
  return scope.inputs.back();
}

}  // namespace hlod::test
