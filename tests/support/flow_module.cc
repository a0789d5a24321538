#include "tests/support/flow_module.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>

namespace hlod::test {
namespace {

constexpr std::string_view kArray = "f32[4]";
constexpr std::string_view kState = "(f32[4], f32[4], f32[4])";
constexpr std::string_view kNested = "((f32[4], f32[4], f32[4]), f32[4])";

struct Pattern {
  std::string_view shape;
  // Between dollar signs: a shape for an operand, `#` for an element's index, or a callee's role.
  std::string_view text;
  size_t weight = 1;
};
constexpr Pattern kPatterns[] = {
    {kArray, "get-tuple-element($S$), index=$#$", 8},
    {kArray, "add($A$, $A$)", 2},
    {kArray, "bitcast($A$)", 2},
    {kArray, "copy($A$)"},
    {kArray, "dynamic-update-slice($A$, $A$, $I$)", 2},
    {kArray, "call($A$), to_apply=$leaf$", 2},
    {kArray, "fusion($A$, $A$), kind=kLoop, calls=$fused$"},
    {kArray, "sort($A$), dimensions={0}, to_apply=$less$"},
    {kArray,
     R"(custom-call($A$), custom_call_target="f", output_to_operand_aliasing={{}: (0, {})})"},
    {kState, "tuple($A$, $A$, $A$)", 6},
    {kState, "while($S$), condition=$test$, body=$body$", 4},
    {kState, "conditional($P$, $S$, $S$), true_computation=$branch$, false_computation=$branch$"},
    {kState, "call($S$), to_apply=$pass$"},
    {kState, "copy($S$)"},
    {kState, "opt-barrier($S$)"},
    {kState, "get-tuple-element($N$), index=0"},
    {kNested, "tuple($S$, $A$)"},
};

std::string fill(std::string_view hole, const Scope& scope, Chance& chance) {
  static const std::map<std::string_view, std::string_view> kShapes = {
      {"A", kArray}, {"S", kState}, {"N", kNested}, {"I", "s32[]"}, {"P", "pred[]"}};
  if (hole == "#") return std::to_string(chance.below(3));
  const auto shape = kShapes.find(hole);
  return shape != kShapes.end() ? scope.pick(shape->second, chance) : scope.callee(hole);
}

class ModuleWriter {
 public:
  explicit ModuleWriter(uint32_t seed) : chance_(seed) {}

  std::string write() {
    text_ = "HloModule flows";
    if (chance_.one_in(2)) text_ += ", input_output_alias={ {1}: (0, {1}, may-alias) }";
    text_ +=
        "\n\nless {\n  x = f32[] parameter(0)\n  y = f32[] parameter(1)\n"
        "  ROOT below = pred[] compare(x, y), direction=LT\n}\n";
    computation("main");
    return text_;
  }

 private:
  static constexpr int kComputations = 9;

  // Loops and branches get computations of their own, as XLA's alias analysis demands.
  std::string callee(std::string_view role) {
    if (role == "less") return "less";
    std::vector<std::string>& known = finished_[std::string(role)];
    const bool is_shared = role == "leaf" || role == "pass";
    if (is_shared && !known.empty() && !chance_.one_in(4)) return chance_.among(known);
    return known.emplace_back(computation(role));
  }

  std::string computation(std::string_view role) {
    const bool has_room = ++computation_count_ <= kComputations;
    const std::string name = absl::StrCat(std::string(role), ".", computation_count_);
    const bool is_of_arrays = role == "leaf" || role == "fused";
    std::string text = (role == "main" ? "\nENTRY " : "\n") + name + " {\n";
    Scope scope{{}, [this](std::string_view callee_role) { return callee(callee_role); }};
    const auto define = [&](std::string_view shape, const std::string& operation,
                            bool is_root = false) {
      const std::string id = absl::StrCat("v", ++instruction_count_);
      absl::StrAppend(&text, is_root ? "  ROOT " : "  ", id, " = ", std::string(shape), " ",
                      operation, "\n");
      scope.definitions.push_back({id, std::string(shape)});
      return id;
    };

    const std::string input = define(is_of_arrays ? kArray : kState, "parameter(0)");
    if (role == "fused") define(kArray, "parameter(1)");
    const std::string index = define("s32[]", "constant(0)");
    define("pred[]", "constant(true)", role == "test");
    if (is_of_arrays) {
      const std::string other = scope.pick(kArray, chance_);
      const std::string roots[] = {
          absl::StrCat("bitcast(", input, ")"), absl::StrCat("add(", other, ", ", input, ")"),
          absl::StrCat("dynamic-update-slice(", other, ", ", input, ", ", index, ")")};
      define(kArray, chance_.among(roots), true);
    } else if (role != "test") {
      std::string elements[3];
      for (int i = 0; i < 3; ++i) {
        elements[i] = define(kArray, absl::StrCat("get-tuple-element(", input, "), index=", i));
      }
      define(kNested, absl::StrCat("tuple(", input, ", ", elements[0], ")"));
      for (size_t i = has_room ? 6 + chance_.below(8) : 0; i > 0; --i) {
        const Operation operation = random_operation(scope, chance_);
        define(operation.shape, operation.text);
      }
      // An element that stays where it was makes a phi that has to be eliminated.
      for (std::string& element : elements) {
        if (chance_.one_in(2)) element = scope.pick(kArray, chance_);
      }
      define(kState, absl::StrCat("tuple(", elements[0], ", ", elements[1], ", ", elements[2], ")"),
             true);
    }
    text_ += text + "}\n";
    return name;
  }

  Chance chance_;
  std::string text_;
  std::map<std::string, std::vector<std::string>> finished_;
  int computation_count_ = 0, instruction_count_ = 0;
};

}  // namespace

// Recent definitions are likelier, which makes long chains.
std::string Scope::pick(std::string_view shape, Chance& chance) const {
  std::string name = "missing";
  for (auto it = definitions.rbegin(); it != definitions.rend(); ++it) {
    if (it->shape != shape) continue;
    name = it->name;
    if (chance.one_in(3)) break;
  }
  return name;
}

Operation random_operation(const Scope& scope, Chance& chance, std::string_view shape) {
  const bool is_known = std::ranges::count(kPatterns, shape, &Pattern::shape) > 0;
  std::vector<const Pattern*> choices;
  for (const Pattern& pattern : kPatterns) {
    if (!is_known || pattern.shape == shape)
      choices.insert(choices.end(), pattern.weight, &pattern);
  }
  const Pattern& pattern = *chance.among(choices);
  const std::vector<std::string> pieces = absl::StrSplit(std::string(pattern.text), '$');
  Operation operation{std::string(pattern.shape)};
  for (size_t i = 0; i < pieces.size(); ++i) {
    operation.text += i % 2 == 0 ? pieces[i] : fill(pieces[i], scope, chance);
  }
  return operation;
}

std::string random_flow_module(uint32_t seed) { return ModuleWriter(seed).write(); }

}  // namespace hlod::test
