// `async-start`, `async-update` and `async-done`. The first two give a state: the operands that are
// bound so far, as much of the result as is bound so far, and any context that the backend wants.
#include <algorithm>
#include <utility>
#include <vector>

#include "ir/verify/callee.h"
#include "ir/verify/rules/rules.h"

namespace hlod::verify {
namespace {

// A tuple may lack elements at its end, at any depth, and `()` stands for nothing yet.
bool is_shape_prefix(const Shape& part, const Shape& whole, Match match) {
  if (matches(part, whole, match)) return true;
  if (!part.is_tuple() || part.tuple_size() > whole.tuple_size()) return false;
  return std::equal(part.elements().begin(), part.elements().end(), whole.elements().begin(),
                    [&](const Shape& a, const Shape& b) { return is_shape_prefix(a, b, match); });
}

void async_state_result(Check& check, std::vector<Shape> operands, const Shape& result) {
  std::vector<Shape> state{Shape::tuple(std::move(operands)), result};
  const Shape& declared = check.declared();
  for (int64_t i = 2; i < declared.tuple_size(); ++i) state.push_back(declared.element(i));
  check.result(Shape::tuple(std::move(state)), check.exact());
}

const Shape& declared_async_result(const Check& check, const Shape& otherwise) {
  return check.declared().tuple_size() >= 2 ? check.declared().element(1) : otherwise;
}

InstructionId next_async_step(const Module& module, InstructionId id) {
  InstructionId first;
  for (const Use use : module.uses(id)) {
    if (use.index != 0 || !continues_async(module[use.user].opcode)) continue;
    if (!first || module.precedes(use.user, first)) first = use.user;
  }
  return first;
}

// Each step checks that it extends the one before. What is left is that the last has bound all.
void expect_bound_when_done(Check& check, const Callee& wrapped) {
  check.depend_on_distant_instructions();
  const Module& module = check.module();
  InstructionId last = check.id(), next = next_async_step(module, last);
  while (next && module[next].opcode == Opcode::kAsyncUpdate) {
    last = std::exchange(next, next_async_step(module, next));
  }
  if (!next || module[last].shape.tuple_size() < 2) return;
  const Shape& operands = module[last].shape.element(0);
  if (wrapped.expect_parameter_count(operands.tuple_size())) {
    for (int64_t i = check.operand_count(); i < operands.tuple_size(); ++i) {
      wrapped.expect_parameter(i, operands.element(i), check.exact());
    }
  }
  wrapped.expect_result(module[next].shape, check.exact());
}

// Whether the start that a done directly follows has left the result for the done to state.
bool leaves_result_open(Check& check, const Instruction& start, const Shape& result) {
  check.depend_on_distant_instructions();
  if (start.callees.empty()) return true;
  const Computation& callee = check.module()[start.callees[0]];
  return callee.is_implicit || !callee.root ||
         !equal_ignoring_layout(check.module()[callee.root].shape, result);
}

}  // namespace

void async_start_rule(Check& check) {
  const Callee wrapped(check, 0, Attr::kCalls, "the asynchronous computation");
  const int64_t unbound = wrapped.parameter_count() - check.operand_count();
  if (unbound >= 0 || wrapped.expect_parameter_count(check.operand_count())) {
    for (int64_t i = 0; i < check.operand_count(); ++i)
      wrapped.expect_argument(i, i, check.exact());
  }
  const Shape& full = wrapped.result();
  const Shape& declared = declared_async_result(check, full);
  const bool fits = is_shape_prefix(declared, full, check.exact());
  const Shape& result = fits ? declared : full;
  if (result.is_unknown()) return;
  async_state_result(check, check.operands(), result);
  if (!fits || unbound < 0) return;
  if (unbound == 0) expect_aliases_fit(check);

  // `op-start` has no computation of its own that later steps could contradict.
  const Module& module = check.module();
  if (module[check.instruction().callees[0]].is_implicit && unbound == 0) return;
  const InstructionId next = next_async_step(module, check.id());
  const bool has_update = next && module[next].opcode == Opcode::kAsyncUpdate;
  if (unbound > 0 || has_update || !equal_ignoring_layout(result, full)) {
    expect_bound_when_done(check, wrapped);
  }
}

void async_update_rule(Check& check) {
  const Shape& state = started_state(check);
  if (!check.id() && check.operand_count() == 1) return check.result(state);
  std::vector<Shape> operands(state.element(0).elements().begin(),
                              state.element(0).elements().end());
  for (int64_t i = 1; i < check.operand_count(); ++i) operands.push_back(check.operand(i));
  const Shape& before = state.element(1);
  const Shape& declared = declared_async_result(check, before);
  async_state_result(check, std::move(operands),
                     is_shape_prefix(before, declared, check.exact()) ? declared : before);
  expect_aliases_fit(check);
}

void async_done_rule(Check& check) {
  const Shape& result = started_state(check).element(1);
  const Instruction& before = check.module()[check.instruction().operands[0]];
  const bool is_extended = check.id() && !matches(result, check.declared(), check.exact()) &&
                           is_shape_prefix(result, check.declared(), check.exact());
  if (is_extended &&
      (before.opcode != Opcode::kAsyncStart || leaves_result_open(check, before, result))) {
    return;
  }
  check.result(result, check.exact());
}

}  // namespace hlod::verify
