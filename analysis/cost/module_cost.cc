#include "analysis/cost/module_cost.h"

#include <algorithm>

#include "analysis/cost/operation_cost.h"

namespace hlod {

ModuleCost::ModuleCost(const Module& module, std::optional<int64_t> assumed_trips)
    : module_(module),
      executions_(module, assumed_trips),
      own_(module.instruction_capacity()),
      once_(module.computation_capacity()),
      with_trips_(once_.size()) {
  add_up_computations();
  share_out();
}

// Callees stand before their callers.
void ModuleCost::add_up_computations() {
  // By computation. What applies such a one, as a reduce does, is not fully counted either.
  std::vector<bool> is_incomplete(once_.size());
  for (const ComputationId computation : module_.computations()) {
    Cost once, with_trips;
    for (const InstructionId id : module_.instructions(computation)) {
      bool is_counted = true;
      const std::optional<Cost> own = own_cost(module_, id, [&](ComputationId callee) {
        is_counted &= !is_incomplete[callee.index];
        return once_[callee.index];
      });
      if (!own || !is_counted) {
        is_incomplete[computation.index] = true;
        if (executions_.of(computation) > 0) uncounted_.push_back(id);
      }
      own_[id.index] = own.value_or(Cost());
      once += own_[id.index] + of_callees(id, kOnce);
      with_trips += inclusive(id);
    }
    once_[computation.index] = once;
    with_trips_[computation.index] = with_trips;
  }
}

// A computation's weight is the factor by which its cost goes into the module's.
void ModuleCost::share_out() {
  Costs once(once_.size()), total(once.size()), unknown(once.size());
  if (!module_.entry()) return;
  once[module_.entry().index] = total[module_.entry().index] = Cost::each(1);
  for (const InstructionId caller : executions_.callers()) {
    const uint32_t parent = module_.parent(caller).index;
    const Costs plain = factors(caller, kOnce), repeated = factors(caller, kWithTrips);
    for (size_t i = 0; i < plain.size(); ++i) {
      const uint32_t callee = module_[caller].callees[i].index;
      once[callee] += once[parent] * plain[i];
      total[callee] += total[parent] * repeated[i];
      unknown[callee] += (executions_.is_unknown(caller) ? total : unknown)[parent] * repeated[i];
    }
  }
  for (const ComputationId computation : module_.computations()) {
    for (const InstructionId id : module_.instructions(computation)) {
      const Cost& own = own_[id.index];
      const Share share{id, own * once[computation.index], own * total[computation.index]};
      if (share.once.is_zero() && share.total.is_zero()) continue;
      shares_.push_back(share);
      in_unknown_loops_ += own * unknown[computation.index];
    }
  }
}

ModuleCost::Costs ModuleCost::factors(InstructionId caller, Loops loops) const {
  const Instruction& instruction = module_[caller];
  if (instruction.opcode == Opcode::kFusion) return {Cost::each(1).without_bytes()};
  Costs factors(instruction.callees.size());
  if (instruction.opcode != Opcode::kConditional) {
    for (size_t i = 0; i < factors.size(); ++i) {
      factors[i] = Cost::each(loops == kOnce ? 1 : executions_.repeats(caller, i));
    }
    return factors;
  }
  const Costs& costs = loops == kOnce ? once_ : with_trips_;
  for (const auto measure : {&Cost::flops, &Cost::transcendentals, &Cost::bytes}) {
    const auto* costliest = std::ranges::max_element(
        instruction.callees, {},
        [&](ComputationId branch) { return costs[branch.index].*measure; });
    factors[costliest - instruction.callees.begin()].*measure = 1;
  }
  return factors;
}

Cost ModuleCost::of_callees(InstructionId caller, Loops loops) const {
  const Instruction& instruction = module_[caller];
  if (instruction.callees.empty() || !runs_callees(instruction.opcode)) return {};
  const Costs weights = factors(caller, loops);
  Cost sum;
  for (size_t i = 0; i < weights.size(); ++i) {
    sum += (loops == kOnce ? once_ : with_trips_)[instruction.callees[i].index] * weights[i];
  }
  return sum;
}

Cost ModuleCost::inclusive(InstructionId id) const {
  return own_[id.index] + of_callees(id, kWithTrips);
}

}  // namespace hlod
