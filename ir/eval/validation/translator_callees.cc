// The part of the translator that follows calls, branches, loops and reducers.
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "ir/eval/interpreter.h"
#include "ir/eval/validation/translator.h"

namespace hlod::eval {

Leaves Translator::translate_call(Site& site, size_t callee, std::span<const Leaves> arguments) {
  std::unique_ptr<Expansion> call =
      expand(module_[site.id].callees[callee], arguments, old_callee(site, callee));
  append(site.expansion.effects, call->effects);
  site.expansion.is_opaque |= call->is_opaque;
  auto& callees = site.expansion.callees[site.id];
  callees.resize(callee);
  return callees.emplace_back(std::move(call))->result;
}

Leaves Translator::translate_conditional(Site& site) {
  const Instruction& conditional = module_[site.id];
  const auto argument = [&](size_t branch) {
    return std::span(site.operands).subspan(1 + branch, 1);
  };
  const Term& selector = terms_[site.operands[0][0]];
  if (selector.is(Opcode::kConstant) && !selector.instruction().literal->is_elided()) {
    const size_t branch = chosen_branch(conditional, *selector.instruction().literal);
    return translate_call(site, branch, argument(branch));
  }
  append(site.identity, site.operands[0]);
  for (size_t branch = 0; branch < conditional.callees.size(); ++branch) {
    const Expansion* old = old_callee(site, branch);
    std::unique_ptr<Expansion> expansion =
        expand(conditional.callees[branch], argument(branch), old);
    match_outputs(*expansion, old);
    add_callee(site, *expansion);
    site.expansion.callees[site.id].push_back(std::move(expansion));
  }
  return elements(operation(site, "conditional" + identity_text(site.identity)));
}

// What the body only passes on is its first value throughout. The rest become variables.
Leaves Translator::translate_loop(Site& site) {
  const Instruction& loop = module_[site.id];
  std::vector<bool> invariant = forwarding_.invariant_nodes(loop);
  int binder = 1 + std::max(forwarding_.loop_depth(loop.while_body()),
                            forwarding_.loop_depth(loop.while_condition()));
  const Expansion* old_body = old_callee(site, 0);
  if (old_body && old_body->invariant_nodes.size() <= invariant.size()) {
    binder = std::max(binder, old_body->binder);
    for (size_t node = 0; node < old_body->invariant_nodes.size(); ++node)
      invariant[node] = invariant[node] && old_body->invariant_nodes[node];
  }
  Leaves state = site.operands[0], initial;
  if (state.size() != invariant.size()) throw Error("%" + loop.name + " changes its state's shape");
  std::vector<uint32_t> changing;
  for (uint32_t node = 0; node < state.size(); ++node) {
    if (!state[node] || invariant[node]) continue;
    initial.push_back(state[node]);
    state[node] = variable(module_.parameters(loop.while_body())[0], node, binder, changing.size());
    changing.push_back(node);
  }

  append(site.identity, initial);
  const bool has_hints = old_body && old_body->initial == initial;
  for (size_t callee = 0; callee < 2; ++callee) {
    const Expansion* old = has_hints ? old_callee(site, callee) : nullptr;
    std::unique_ptr<Expansion> expansion = expand(loop.callees[callee], {&state, 1}, old);
    if (callee == 0) {
      const Leaves next = expansion->result;
      expansion->result.clear();
      for (const uint32_t node : changing) expansion->result.push_back(next[node]);
      expansion->binder = binder;
      expansion->invariant_nodes = invariant;
      expansion->initial = initial;
    }
    match_outputs(*expansion, old);
    add_callee(site, *expansion);
    site.expansion.callees[site.id].push_back(std::move(expansion));
  }
  const TermId whole =
      operation(site, absl::StrCat("while ", binder, identity_text(site.identity)));
  for (size_t i = 0; i < changing.size(); ++i) state[changing[i]] = element(whole, changing[i], i);
  return state;
}

const Translator::Expansion& Translator::function(ComputationId computation,
                                                  ComputationId old_computation) {
  if (const auto known = functions_.find(computation); known != functions_.end())
    return *known->second;
  const std::vector<Leaves> arguments = variables(computation, kFunctionBinder);
  Leaves initial;
  for (const Leaves& argument : arguments)
    initial.insert(initial.end(), argument.begin(), argument.end());
  const Expansion* old = old_ && old_->functions_.contains(old_computation)
                             ? old_->functions_.at(old_computation).get()
                             : nullptr;
  if (old && old->initial != initial) old = nullptr;
  std::unique_ptr<Expansion> expansion = expand(computation, arguments, old);
  expansion->initial = std::move(initial);
  match_outputs(*expansion, old);
  return *(functions_[computation] = std::move(expansion));
}

const Translator::Expansion* Translator::old_callee(const Site& site, size_t callee) const {
  if (!site.old_id) return nullptr;
  const auto found = site.old_expansion->callees.find(site.old_id);
  const bool is_known = found != site.old_expansion->callees.end() && callee < found->second.size();
  return is_known ? found->second[callee].get() : nullptr;
}

void Translator::match_outputs(Expansion& expansion, const Expansion* old) {
  std::ranges::sort(expansion.effects);
  if (!old) return;
  const auto have_same_shape = [&](TermId a, TermId b) {
    return a && b ? equal_ignoring_layout(terms_[a].shape, terms_[b].shape) : a == b;
  };
  if (std::ranges::equal(old->result, expansion.result, have_same_shape)) {
    for (size_t i = 0; i < old->result.size(); ++i) {
      expansion.doubt = matcher_.worse(expansion.doubt,
                                       matcher_.match_result(old->result[i], expansion.result[i]));
    }
  } else if (&expansion == entry_.get()) {
    throw Error("its result has changed its types");
  }
  expansion.doubt =
      matcher_.worse(expansion.doubt, matcher_.match_effects(old->effects, expansion.effects));
}

void Translator::add_callee(Site& site, const Expansion& callee) {
  append(site.identity, callee.result);
  site.identity.emplace_back();
  append(site.identity, callee.effects);
  site.identity.emplace_back();
  site.is_effect |= !callee.effects.empty();
  site.is_opaque |= callee.is_opaque;
  // What is wrong for free variables may be right for the values that the callee gets. So the
  // caller as a whole is compared too, however far the doubt has come.
  site.doubt = matcher_.worse(site.doubt, {callee.doubt.finding});
}

}  // namespace hlod::eval
