#include "unroll.h"

#include <iterator>
#include <optional>
#include <unordered_map>

#include "hlod/asynchronous.h"
#include "hlod/builder.h"
#include "scopes.h"
#include "state.h"

namespace hlod::sdk {
namespace {

// XLA gives each loop, conditional and call buffers of its own only if it has callees of its own.
void clone_callees(Instruction step) {
  if (!is_control_flow(step.opcode())) return;
  for (size_t i = 0; i < step.callee_count(); ++i) {
    const Computation twin = step.callee(i).clone();
    for (const Instruction inner : twin.instructions()) clone_callees(inner);
    step.set_callee(i, twin);
  }
}

// A computation of one parameter, as it was before any was appended to it.
class Template {
 public:
  explicit Template(Computation of) : steps_(of.instructions()), root_(of.root()) {}

  // All that reads the argument waits for the whole of it, which keeps two instances apart.
  Instruction append_to(Computation target, Instruction argument) const {
    std::unordered_map<Instruction, Instruction> twins;
    for (const Instruction step : steps_) {
      if (step.is(Opcode::kParameter)) {
        twins[step] = argument;
        continue;
      }
      std::vector<Instruction> operands = step.operands();
      for (Instruction& operand : operands) operand = twins.at(operand);
      const Instruction twin = twins[step] = Builder(target).clone(step, operands);
      clone_callees(twin);
      for (const Instruction earlier : step.control_predecessors()) {
        twins.at(earlier).add_control_successor(twin);
      }
    }
    return twins.at(root_);
  }

 private:
  std::vector<Instruction> steps_;
  Instruction root_;
};

// Two copies each, since the elements may have to change places.
Computation make_idle_branch(Instruction loop, const std::vector<bool>& stays) {
  const Computation idle = Module::of(loop).add_computation("loop_has_ended", loop.while_body());
  const Builder builder(idle);
  const Instruction state = builder.parameter(0, loop.shape());
  std::vector<Instruction> elements;
  for (const bool is_in_place : stays) {
    const Instruction element = builder.get_tuple_element(state, std::ssize(elements));
    const Builder alike = builder.shaped(element.shape());
    elements.push_back(is_in_place ? element : alike.copy(alike.copy(element)));
  }
  idle.set_root(builder.tuple(elements));
  return idle;
}

Instruction repack(Instruction tuple) {
  const Builder builder(tuple.parent());
  std::vector<Instruction> elements;
  for (int64_t i = 0; i < tuple.shape().tuple_size(); ++i) {
    elements.push_back(builder.get_tuple_element(tuple, i));
  }
  return builder.tuple(elements);
}

}  // namespace

bool is_clonable(Instruction step, size_t most_steps) {
  std::vector<Instruction> work = {step};
  for (size_t i = 0; i < work.size(); ++i) {
    const Instruction next = work[i];
    if (work.size() > most_steps || next.is_collective() || is_asynchronous(next.opcode()) ||
        next.has(Attr::kChannelId)) {
      return false;
    }
    for (size_t k = 0; is_control_flow(next.opcode()) && k < next.callee_count(); ++k) {
      for (const Instruction inner : next.callee(k).instructions()) work.push_back(inner);
    }
  }
  return true;
}

std::vector<Computation> unroll(Instruction loop, int64_t factor, const std::vector<bool>& stays) {
  const Module module = Module::of(loop);
  const std::optional<int64_t> trips = known_trip_count(loop);
  const Template body(loop.while_body()), condition(loop.while_condition());
  std::vector<Computation> idle_branches;
  Computation target = loop.while_body();
  Instruction state = target.root();
  for (int64_t done = 1; done < factor; ++done) {
    if (trips && *trips % factor != done) {
      target.set_root(state = body.append_to(target, state));
      continue;
    }
    const Computation rest = module.add_computation("loop_goes_on", target);
    const Instruction next = body.append_to(rest, Builder(rest).parameter(0, loop.shape()));
    rest.set_root(next);
    idle_branches.push_back(make_idle_branch(loop, stays));
    const Instruction goes_on = condition.append_to(target, state);
    target.set_root(repack(Builder(target)
                               .shaped(loop.shape())
                               .make(Opcode::kConditional, {goes_on, state, state}, {},
                                     {rest, idle_branches.back()})));
    target = rest;
    state = next;
  }
  if (trips) note_trip_count(loop, (*trips + factor - 1) / factor);
  return idle_branches;
}

}  // namespace hlod::sdk
