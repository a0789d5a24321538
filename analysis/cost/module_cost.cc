#include "analysis/cost/module_cost.h"

#include <absl/container/btree_map.h>

#include <algorithm>
#include <utility>

#include "analysis/cost/operation_cost.h"

namespace hlod {

ModuleCost::ModuleCost(const Module& module, std::optional<int64_t> assumed_trips)
    : module_(module),
      feed_(module),
      executions_(module, assumed_trips),
      rankings_{Ranking(module), Ranking(module)} {
  terms_.reserve(module.instruction_capacity());
  bodies_.reserve(module.computation_capacity());
}

void ModuleCost::update() {
  if (feed_.empty()) return;
  const ChangeSet changes = feed_.take();
  bool has_other_weights = executions_.update(changes);
  if (changes.everything) {
    // Callees stand before their callers.
    for (const ComputationId computation : changes.computations) {
      for (const InstructionId id : module_.instructions(computation)) count(id);
      publish(computation);
      find_fusion(computation);
    }
  } else {
    has_other_weights |= recount(changes, has_other_weights);
  }
  if (has_other_weights) weigh();
  share_out();
  if (changes.computations.empty()) return;
  for (Ranking& ranking : rankings_) ranking.notice_new_order();
}

// Returns whether a conditional was among them, whose costliest branch may now be another.
bool ModuleCost::recount(const ChangeSet& changes, bool has_other_trips) {
  // By the order of the computation, so that callees go first.
  absl::btree_map<uint64_t, std::pair<ComputationId, std::vector<InstructionId>>> queue;
  const auto pending_in = [&](ComputationId id) -> std::vector<InstructionId>& {
    return queue.try_emplace(module_.order(id), id, std::vector<InstructionId>())
        .first->second.second;
  };
  const auto enqueue = [&](InstructionId id) {
    const ComputationId before = terms_.get(id).parent;
    if (before && module_.contains(before)) pending_in(before);
    withdraw(id);
    if (module_.contains(id)) pending_in(module_.parent(id)).push_back(id);
  };
  for (const InstructionId id : changes.instructions) {
    enqueue(id);
    if (!module_.contains(id)) continue;
    for (const ComputationId callee : module_[id].callees) find_fusion(callee);
  }
  for (const InstructionId id : changes.reshaped) {
    if (!module_.contains(id)) continue;
    for (const Use use : module_.uses(id)) enqueue(use.user);
  }
  if (has_other_trips) std::ranges::for_each(executions_.loops(), enqueue);
  for (const auto* list : {&changes.computations, &changes.callers_changed}) {
    for (const ComputationId id : *list) {
      if (!module_.contains(id)) continue;
      find_fusion(id);
      if (list == &changes.computations) pending_in(id);
    }
  }

  bool has_conditional = false;
  while (!queue.empty()) {
    const auto [computation, ids] = std::move(queue.extract(queue.begin()).mapped());
    for (const InstructionId id : ids) {
      if (terms_.get(id).parent) continue;
      count(id);
      has_conditional |= module_[id].opcode == Opcode::kConditional;
    }
    const bool has_changed = publish(computation);
    for (const Use caller : module_.callers(computation)) {
      // A fusion's bytes follow from how its instructions use its parameters.
      if (has_changed || module_[caller.user].opcode == Opcode::kFusion) enqueue(caller.user);
    }
  }
  return has_conditional;
}

void ModuleCost::count(InstructionId id) {
  ++work_;
  bool is_counted = true;
  const std::optional<Cost> own = own_cost(module_, id, [&](ComputationId callee) {
    is_counted &= !bodies_.get(callee).is_incomplete;
    return bodies_.get(callee).costs[kOnce];
  });
  terms_[id] = {own.value_or(Cost()), module_.parent(id)};
  if (!own || !is_counted) uncounted_.insert(id);
  if (!module_[id].callees.empty() && runs_callees(module_[id].opcode)) {
    callee_costs_[id] = {of_callees(id, kOnce), of_callees(id, kWithTrips)};
  }
  add_to_body(id, 1);
  unshared_.insert(id);
}

// The instruction may be gone.
void ModuleCost::withdraw(InstructionId id) {
  if (!terms_.get(id).parent) return;
  unshare(id);
  add_to_body(id, -1);
  uncounted_.erase(id);
  callee_costs_.erase(id);
  terms_[id] = {};
}

void ModuleCost::add_to_body(InstructionId id, int sign) {
  const Term& term = terms_.get(id);
  Body& body = bodies_[term.parent];
  const auto callees = callee_costs_.find(id);
  for (const Loops loops : {kOnce, kWithTrips}) {
    body.sums[loops].add(
        callees == callee_costs_.end() ? term.own : term.own + callees->second[loops], sign);
  }
  if (!uncounted_.empty() && uncounted_.contains(id)) body.uncounted += sign;
}

// Returns whether its callers will see a difference.
bool ModuleCost::publish(ComputationId id) {
  Body& body = bodies_[id];
  const Costs costs = {body.sums[kOnce].value(), body.sums[kWithTrips].value()};
  const bool has_changed = costs != body.costs || body.is_incomplete != (body.uncounted > 0);
  body.costs = costs;
  body.is_incomplete = body.uncounted > 0;
  return has_changed;
}

// With another fusion, or none, its instructions count towards other steps.
void ModuleCost::find_fusion(ComputationId id) {
  const auto callers = module_.callers(id);
  const bool has_one = callers.size() == 1 && module_[callers[0].user].opcode == Opcode::kFusion;
  const InstructionId fusion = has_one ? callers[0].user : InstructionId{};
  const InstructionId before = std::exchange(bodies_[id].fusion, fusion);
  if (before == fusion) return;
  for (const InstructionId each : module_.instructions(id)) unshared_.insert(each);
  for (const InstructionId each : {before, fusion}) {
    if (each) unshared_.insert(each);
  }
}

void ModuleCost::weigh() {
  std::vector<Weight> weights(module_.computation_capacity());
  if (module_.entry()) weights[module_.entry().index] = {Cost::each(1), Cost::each(1)};
  for (const InstructionId caller : executions_.callers()) {
    const Weight& outer = weights[module_.parent(caller).index];
    const Cost& unknown = executions_.is_unknown(caller) ? outer.total : outer.unknown;
    const auto plain = factors(caller, kOnce), repeated = factors(caller, kWithTrips);
    for (size_t i = 0; i < plain.size(); ++i) {
      Weight& inner = weights[module_[caller].callees[i].index];
      inner.once += outer.once * plain[i];
      inner.total += outer.total * repeated[i];
      inner.unknown += unknown * repeated[i];
    }
  }
  for (const ComputationId computation : module_.computations()) {
    if (weights[computation.index] == weights_.get(computation)) continue;
    for (const InstructionId id : module_.instructions(computation)) unshare(id);
    weights_[computation] = weights[computation.index];
  }
}

void ModuleCost::unshare(InstructionId id) {
  if (std::exchange(terms_[id].is_shared, false)) add_to_totals(id, -1);
  unshared_.insert(id);
}

void ModuleCost::add_to_totals(InstructionId id, int sign) {
  const CostAmounts amounts = share(id);
  for (size_t i = 0; i < amounts.size(); ++i) totals_[i] += sign * amounts[i];
  const Term& term = terms_.get(id);
  const Cost& unknown = weights_.get(term.parent).unknown;
  if (!unknown.is_zero()) in_unknown_loops_.add(term.own * unknown, sign);
}

void ModuleCost::share_out() {
  for (size_t i = 0; i < unshared_.keys().size(); ++i) {  // It grows.
    ++work_;
    const InstructionId id = unshared_.keys()[i];
    CostAmounts amounts{};
    if (module_.contains(id)) {
      if (!std::exchange(terms_[id].is_shared, true)) add_to_totals(id, 1);
      const InstructionId fusion = bodies_.get(terms_.get(id).parent).fusion;
      fusion ? void(unshared_.insert(fusion)) : void(amounts = of_step(id));
    }
    for (const CostField field : {kTotalFlops, kTotalBytes}) {
      rankings_[field].set(id, amounts[field]);
    }
  }
  unshared_.take();
}

absl::InlinedVector<Cost, 2> ModuleCost::factors(InstructionId caller, Loops loops) const {
  const Instruction& instruction = module_[caller];
  if (instruction.opcode == Opcode::kFusion) return {Cost::each(1).without_bytes()};
  absl::InlinedVector<Cost, 2> factors(instruction.callees.size());
  if (instruction.opcode != Opcode::kConditional) {
    for (size_t i = 0; i < factors.size(); ++i) {
      factors[i] = Cost::each(loops == kOnce ? 1 : executions_.repeats(caller, i));
    }
    return factors;
  }
  for (const auto measure : {&Cost::flops, &Cost::transcendentals, &Cost::bytes}) {
    const auto* costliest = std::ranges::max_element(
        instruction.callees, {},
        [&](ComputationId branch) { return bodies_.get(branch).costs[loops].*measure; });
    factors[costliest - instruction.callees.begin()].*measure = 1;
  }
  return factors;
}

Cost ModuleCost::of_callees(InstructionId caller, Loops loops) const {
  const auto weights = factors(caller, loops);
  Cost sum;
  for (size_t i = 0; i < weights.size(); ++i) {
    sum += bodies_.get(module_[caller].callees[i]).costs[loops] * weights[i];
  }
  return sum;
}

CostAmounts ModuleCost::totals() const {
  CostAmounts amounts{};
  for (size_t i = 0; i < amounts.size(); ++i) {
    amounts[i] = static_cast<int64_t>(std::min<WideInt>(totals_[i], kMostBytes));
  }
  return amounts;
}

CostAmounts ModuleCost::share(InstructionId id) const {
  const Term& term = terms_.get(id);
  const Weight& weight = weights_.get(term.parent);
  if (term.own.is_zero()) return {};
  const Cost total = term.own * weight.total, once = term.own * weight.once;
  return {to_amount(total.flops), to_amount(total.bytes), to_amount(total.transcendentals),
          to_amount(once.flops),  to_amount(once.bytes),  to_amount(once.transcendentals)};
}

CostAmounts ModuleCost::of_step(InstructionId id) const {
  CostAmounts sum{};
  for (absl::InlinedVector<InstructionId, 8> stack = {id}; !stack.empty();) {
    const InstructionId part = stack.back();
    stack.pop_back();
    const CostAmounts amounts = share(part);
    for (size_t i = 0; i < sum.size(); ++i) sum[i] = add_bytes(sum[i], amounts[i]);
    for (const ComputationId callee : module_[part].callees) {
      if (bodies_.get(callee).fusion != part) continue;
      for (const InstructionId inner : module_.instructions(callee)) stack.push_back(inner);
    }
  }
  return sum;
}

std::vector<InstructionId> ModuleCost::costliest(CostField field, size_t count) {
  return rankings_[field].first(count);
}

std::vector<InstructionId> ModuleCost::uncounted() const {
  std::vector<InstructionId> ids;
  for (const InstructionId id : uncounted_) {
    if (executions_.of(module_.parent(id)) > 0) ids.push_back(id);
  }
  std::ranges::sort(ids, [&](InstructionId a, InstructionId b) { return module_.precedes(a, b); });
  return ids;
}

Cost ModuleCost::inclusive(InstructionId id) const {
  const auto callees = callee_costs_.find(id);
  return terms_.get(id).own +
         (callees == callee_costs_.end() ? Cost() : callees->second[kWithTrips]);
}

}  // namespace hlod
