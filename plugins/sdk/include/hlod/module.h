// What a pass is given: the module, its options, and a way to report.
#pragma once

#include "hlod/instruction.h"

namespace hlod::sdk {

// Only what is alive, in the order of the text.
struct Changes {
  bool everything = false;  // The lists hold the whole module.
  bool header = false;
  std::vector<Instruction> instructions;     // Added, moved or changed. Their users are not listed.
  std::vector<Instruction> users_changed;    // Gained or lost a user or a control successor.
  std::vector<Computation> computations;     // Added, or with another root or signature.
  std::vector<Computation> callers_changed;  // Gained or lost a caller.

  bool empty() const {
    return !header && instructions.empty() && users_changed.empty() && computations.empty() &&
           callers_changed.empty();
  }
};

// How much of XLA's pipeline is still to come. abi_types.h describes each.
enum class Stage : int32_t {
  kEarly = HLOD_STAGE_EARLY,
  kUnfinished = HLOD_STAGE_UNFINISHED,
  kLate = HLOD_STAGE_LATE,
};

// Zero means hlod's default.
struct EvaluationLimits {
  int64_t steps = 0, bytes = 0;
};

class Module : public Handle {
 public:
  explicit Module(hlod_run* run) : Handle(run, 1) {}
  // The module that anything belongs to.
  static Module of(const Handle& part) { return Module(part.run()); }

  std::string name() const { return copy(api().module_name(run_)); }
  bool is_scheduled() const { return checked(api().is_scheduled(run_)); }
  Stage stage() const { return Stage{checked(api().stage(run_))}; }
  // Nothing will mend a layout or add a copy after this pass.
  bool is_late() const { return stage() == Stage::kLate; }
  std::string header_attribute(std::string_view name) const {
    return copy(api().header_attribute(run_, detail::raw(name)));
  }
  // ((parameters...), result), or none.
  Shape entry_layout() const { return wrap<Shape>(api().entry_layout(run_)); }
  Computation entry() const { return wrap<Computation>(api().entry(run_)); }
  // Callees before their callers.
  std::vector<Computation> computations() const {
    return wrap_all<Computation>(api().computations(run_));
  }
  Computation find(std::string_view name) const {
    return wrap<Computation>(api().find_computation(run_, detail::raw(name)));
  }
  // Empty at first. For none, it goes ahead of the entry.
  Computation add_computation(std::string_view stem, Computation before = {}) const {
    return wrap<Computation>(api().create_computation(run_, detail::raw(stem), before.handle()));
  }

  // What changed since this pass last asked, in this run or an earlier one; its own edits too.
  Changes take_changes() const {
    const hlod_changes& changes = *checked(api().take_changes(run_));
    return {changes.everything != 0,
            changes.header != 0,
            wrap_all<Instruction>(changes.instructions),
            wrap_all<Instruction>(changes.users_changed),
            wrap_all<Computation>(changes.computations),
            wrap_all<Computation>(changes.callers_changed)};
  }

  // Options and rules, as the pass declared them.
  bool flag_option(std::string_view name) const {
    return checked(api().option_integer(run_, detail::raw(name)));
  }
  int64_t integer_option(std::string_view name) const {
    return checked(api().option_integer(run_, detail::raw(name)));
  }
  double real_option(std::string_view name) const {
    return checked(api().option_real(run_, detail::raw(name)));
  }
  std::string text_option(std::string_view name) const {
    return copy(api().option_text(run_, detail::raw(name)));
  }
  bool rule_enabled(std::string_view name) const {
    return checked(api().rule_enabled(run_, detail::raw(name)));
  }

  // That a rule fired, and why one did not. `subject` may have been removed by now.
  void remark(std::string_view rule, Instruction subject, std::string_view message = {}) const {
    api().remark(run_, HLOD_REMARK_APPLIED, detail::raw(rule), subject.handle(),
                 detail::raw(message));
    check();
  }
  void remark_missed(std::string_view rule, Instruction subject, std::string_view message) const {
    api().remark(run_, HLOD_REMARK_MISSED, detail::raw(rule), subject.handle(),
                 detail::raw(message));
    check();
  }
  // Ends the run and undoes its edits.
  [[noreturn]] void fail(std::string_view message) const {
    api().fail(run_, detail::raw(message));
    throw RunFailed{};
  }

  Shape array_shape(ElementType type, IntSpan dimensions, IntSpan minor_to_major = {}) const {
    return wrap<Shape>(api().array_shape(run_, static_cast<hlod_word>(type),
                                         detail::raw(dimensions), detail::raw(minor_to_major)));
  }
  Shape scalar_shape(ElementType type) const { return array_shape(type, {}); }
  Shape tuple_shape(Span<Shape> elements) const {
    return wrap<Shape>(api().tuple_shape(run_, detail::RawHandles(elements)));
  }
  Shape parse_shape(std::string_view text) const {
    return wrap<Shape>(api().parse_shape(run_, detail::raw(text)));
  }

  Literal integer_literal(Shape shape, IntSpan values) const {
    return wrap<Literal>(api().literal_from_integers(run_, shape.handle(), detail::raw(values)));
  }
  Literal real_literal(Shape shape, Span<double> values) const {
    return wrap<Literal>(
        api().literal_from_reals(run_, shape.handle(), values.begin(), values.size()));
  }
  Literal literal_from_bytes(Shape shape, std::string_view bytes) const {
    return wrap<Literal>(api().literal_from_bytes(run_, shape.handle(), detail::raw(bytes)));
  }
  Literal tuple_literal(Span<Literal> elements) const {
    return wrap<Literal>(api().literal_tuple(run_, detail::RawHandles(elements)));
  }
  Literal parse_literal(Shape shape, std::string_view text) const {
    return wrap<Literal>(api().parse_literal(run_, shape.handle(), detail::raw(text)));
  }

  // None for what cannot be evaluated within the limits; `last_refusal` then says why.
  Literal evaluate(Instruction instruction, Span<Literal> operands,
                   EvaluationLimits limits = {}) const {
    return wrap<Literal>(api().evaluate_instruction(
        run_, instruction.handle(), detail::RawHandles(operands), limits.steps, limits.bytes));
  }
  Literal evaluate(Computation computation, Span<Literal> arguments,
                   EvaluationLimits limits = {}) const {
    return wrap<Literal>(api().evaluate_computation(
        run_, computation.handle(), detail::RawHandles(arguments), limits.steps, limits.bytes));
  }
  int64_t evaluated_steps() const { return checked(api().evaluated_steps(run_)); }
  std::string last_refusal() const { return copy(api().last_refusal(run_)); }
};

}  // namespace hlod::sdk
