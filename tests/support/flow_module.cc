#include "tests/support/flow_module.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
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

class FlowWriter {
 public:
  explicit FlowWriter(uint32_t seed) : chance_(seed) {}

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
  static constexpr int kComputations = 9;  // Those after these get no random instructions.

  // Loops and branches get computations of their own, as XLA's alias analysis demands.
  std::string callee(std::string_view role) {
    if (role == "less") return "less";
    std::vector<std::string>& known = finished_[std::string(role)];
    const bool is_shared = role == "leaf" || role == "pass";
    if (is_shared && !known.empty() && !chance_.one_in(4)) return chance_.among(known);
    return known.emplace_back(computation(role));
  }

  struct Draft {
    std::string text;
    Scope scope;
  };

  std::string define(Draft& draft, std::string_view shape, const std::string& operation,
                     bool is_root = false) {
    std::string name = absl::StrCat("v", ++instruction_count_);
    absl::StrAppend(&draft.text, is_root ? "  ROOT " : "  ", name, " = ", std::string(shape), " ",
                    operation, "\n");
    draft.scope.definitions.push_back({name, std::string(shape)});
    return name;
  }

  std::string computation(std::string_view role) {
    std::string name = absl::StrCat(std::string(role), ".", ++computation_count_);
    Draft draft{(role == "main" ? "\nENTRY " : "\n") + name + " {\n"};
    draft.scope.callee = [this](std::string_view callee_role) { return callee(callee_role); };
    if (role == "leaf" || role == "fused") {
      write_array_function(draft, role == "fused");
    } else {
      const std::string state = define(draft, kState, "parameter(0)");
      define(draft, "pred[]", "constant(true)", role == "test");
      if (role != "test") write_step(draft, state);
    }
    text_ += draft.text + "}\n";
    return name;
  }

  void write_array_function(Draft& draft, bool is_binary) {
    const std::string first = define(draft, kArray, "parameter(0)");
    const std::string second = is_binary ? define(draft, kArray, "parameter(1)") : first;
    std::string root = absl::StrCat("bitcast(", first, ")");
    if (chance_.one_in(3)) {
      root = absl::StrCat("add(", first, ", ", second, ")");
    } else if (is_binary || chance_.one_in(2)) {
      const std::string index = define(draft, "s32[]", "constant(0)");
      root = absl::StrCat("dynamic-update-slice(", second, ", ", first, ", ", index, ")");
    }
    define(draft, kArray, root, true);
  }

  void write_step(Draft& draft, const std::string& state) {
    define(draft, "s32[]", "constant(0)");
    std::vector<std::string> elements;
    for (int i = 0; i < 3; ++i) {
      elements.push_back(
          define(draft, kArray, absl::StrCat("get-tuple-element(", state, "), index=", i)));
    }
    define(draft, kNested, absl::StrCat("tuple(", state, ", ", elements[0], ")"));
    for (size_t i = computation_count_ <= kComputations ? 6 + chance_.below(8) : 0; i > 0; --i) {
      const Operation operation = random_operation(draft.scope, chance_);
      define(draft, operation.shape, operation.text);
    }
    // An element that stays where it was makes a phi that has to be eliminated.
    for (std::string& element : elements) {
      if (chance_.one_in(2)) element = draft.scope.pick(kArray, chance_);
    }
    define(draft, kState, absl::StrCat("tuple(", absl::StrJoin(elements, ", "), ")"), true);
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

std::string random_flow_module(uint32_t seed) { return FlowWriter(seed).write(); }

}  // namespace hlod::test
