#include "ir/eval/validation/translator.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "ir/eval/interpreter.h"

namespace hlod::eval {

Translator::Translator(const Snapshot& version, const Translator* old, TermGraph& terms,
                       Matcher& matcher, ProgressCallback on_progress)
    : version_(version),
      module_(version.module()),
      old_(old),
      terms_(terms),
      matcher_(matcher),
      on_progress_(std::move(on_progress)),
      plans_(module_),
      forwarding_(module_),
      steps_left_((1 << 19) + 8 * static_cast<int64_t>(module_.instruction_count())) {}

Doubt Translator::translate_entry() {
  const Expansion* old = old_ ? old_->entry_.get() : nullptr;
  entry_ = expand(module_.entry(), variables(module_.entry(), kEntryBinder), old);
  match_outputs(*entry_, old);
  return entry_->doubt;
}

std::unique_ptr<Translator::Expansion> Translator::expand(ComputationId computation,
                                                          std::span<const Leaves> arguments,
                                                          const Expansion* old) {
  const CallDepth depth(depth_);
  auto expansion = std::make_unique<Expansion>();
  for (const Plan::Step& step : plans_.of(computation).steps) {
    if (--steps_left_ < 0) throw Error("its calls expand to too many instructions");
    if (on_progress_) on_progress_(kStepsPerInstruction);
    Site site{step.id, *expansion, old};
    const Instruction& instruction = module_[step.id];
    const InstructionId old_id =
        old ? old_->version_.counterpart(version_, step.id) : InstructionId{};
    if (old_id && old->values.contains(old_id) &&
        old_->module_[old_id].opcode == instruction.opcode)
      site.old_id = old_id;
    Leaves value =
        step.short_cut == Plan::ShortCut::kArgument ? arguments[step.index] : translate(site);
    if (value.size() != instruction.shape.node_count() || !value[0] != instruction.shape.is_tuple())
      throw Error("the shapes around %" + instruction.name + " do not fit each other");
    if (instruction.shape.is_array()) value[0] = converted(value[0], step.id);
    expansion->values[step.id] = std::move(value);
  }
  expansion->result = expansion->values[module_[computation].root];
  for (TermId& leaf : expansion->result) leaf = matcher_.representative(leaf);
  return expansion;
}

Leaves Translator::translate(Site& site) {
  const Instruction& instruction = module_[site.id];
  if (instruction.opcode == Opcode::kGetTupleElement) {
    const TermId* first = site.expansion.values[instruction.operands[0]].data() +
                          module_.operand(site.id, 0)
                              .shape.element_node(instruction.attributes.integer(Attr::kIndex));
    return {first, first + instruction.shape.node_count()};
  }
  read_operands(site);
  if (has_unknown_parts(instruction)) return translate_operation(site);
  if (is_identity(instruction.opcode)) return site.operands[0];
  switch (instruction.opcode) {
    case Opcode::kAfterAll:
      return translate_after_all(site);
    case Opcode::kCall:
    case Opcode::kFusion:
      return translate_call(site, 0, site.operands);
    case Opcode::kConditional:
      return translate_conditional(site);
    case Opcode::kTuple: {
      Leaves leaves(1);
      for (const Leaves& operand : site.operands)
        leaves.insert(leaves.end(), operand.begin(), operand.end());
      return leaves;
    }
    case Opcode::kWhile:
      return translate_loop(site);
    default:
      return translate_operation(site);
  }
}

void Translator::read_operands(Site& site) {
  const Instruction::Operands& ids = module_[site.id].operands;
  const bool has_hints = site.old_id && old_->module_[site.old_id].operands.size() == ids.size();
  for (size_t i = 0; i < ids.size(); ++i) {
    Leaves& leaves = site.operands.emplace_back(site.expansion.values[ids[i]]);
    for (TermId& leaf : leaves) leaf = matcher_.representative(leaf);
    if (!has_hints) continue;
    const InstructionId old = old_->module_[site.old_id].operands[i];
    if (!equal_ignoring_layout(old_->module_[old].shape, module_[ids[i]].shape)) continue;
    const Leaves& old_leaves = site.old_expansion->values.at(old);
    for (size_t node = 0; node < leaves.size(); ++node)
      site.doubt = matcher_.worse(site.doubt, matcher_.match(old_leaves[node], leaves[node]));
  }
}

// A token is the set of tokens that it waits for.
Leaves Translator::translate_after_all(Site& site) {
  Leaves tokens;
  for (const Leaves& operand : site.operands) {
    if (!operand[0] || !terms_[operand[0]].shape.is_token()) continue;
    const Term& token = terms_[operand[0]];
    if (token.is(Opcode::kAfterAll)) {
      tokens.insert(tokens.end(), token.operands.begin(), token.operands.end());
    } else {
      tokens.push_back(operand[0]);
    }
  }
  std::ranges::sort(tokens);
  tokens.erase(std::unique(tokens.begin(), tokens.end()), tokens.end());
  if (tokens.size() == 1) return tokens;
  append(site.identity, tokens);
  site.operands = {tokens};
  return {operation(site, "after-all")};
}

Leaves Translator::translate_operation(Site& site) {
  const Instruction& instruction = module_[site.id];
  for (size_t i = 0; i < instruction.callees.size(); ++i) {
    const ComputationId callee = instruction.callees[i];
    const bool has_hint = site.old_id && i < old_->module_[site.old_id].callees.size();
    const ComputationId old = has_hint ? old_->module_[site.old_id].callees[i]
                              : old_   ? old_->version_.counterpart(version_, callee)
                                       : ComputationId{};
    add_callee(site, function(callee, old));
  }
  const std::string text = operation_text(module_, instruction) + identity_text(site.identity);
  site.identity.clear();
  for (const Leaves& operand : site.operands) append(site.identity, operand);
  // All devices run one program, so a collective that none of them needs may go.
  site.is_effect |=
      has_side_effect(instruction) && !info(instruction.opcode).is(OpcodeInfo::kCollective);
  site.is_opaque |=
      site.is_effect || has_unknown_parts(instruction) || is_elided_constant(instruction) ||
      (instruction.opcode == Opcode::kCustomCall && !is_known_custom_call(instruction));
  return elements(operation(site, text));
}

std::vector<Leaves> Translator::variables(ComputationId computation, int binder) {
  std::vector<Leaves> arguments;
  size_t position = 0;
  for (const InstructionId id : module_.parameters(computation)) {
    const Shape& shape = module_[id].shape;
    Leaves& leaves = arguments.emplace_back(shape.node_count());
    for (uint32_t node = 0; node < leaves.size(); ++node) {
      if (!shape.subshape(node).is_tuple()) leaves[node] = variable(id, node, binder, position++);
    }
  }
  return arguments;
}

TermId Translator::variable(InstructionId parameter, uint32_t node, int binder, size_t position) {
  const Shape& shape = module_[parameter].shape.subshape(node);
  const uint32_t label =
      terms_.label(absl::StrCat("variable ", binder, " ", position, shape.text_without_layout()));
  return terms_.intern({Term::kVariable, shape, &module_, parameter, node, {}, label}, {});
}

TermId Translator::operation(Site& site, std::string text) {
  const Instruction& instruction = module_[site.id];
  if (site.is_effect || is_elided_constant(instruction)) {
    const uint32_t key = terms_.label(text + identity_text(site.identity));
    Occurrence occurrence{key, 0};
    if (site.old_id && site.old_expansion->occurrences.contains(site.old_id))
      occurrence = site.old_expansion->occurrences.at(site.old_id);
    while (occurrence.first != key || !occurrences_.insert(occurrence).second)
      occurrence = {key, next_occurrences_[key]++};
    site.expansion.occurrences[site.id] = occurrence;
    site.identity.push_back({static_cast<uint32_t>(occurrence.second)});
  }
  Term term{Term::kOperation, instruction.shape, &module_, site.id};
  for (const Leaves& operand : site.operands) append(term.operands, operand);
  term.label = terms_.label(std::move(text));
  term.is_effect = site.is_effect;
  term.is_opaque = site.is_opaque;
  const TermId id = terms_.intern(std::move(term), site.identity);
  matcher_.propagate(id, site.doubt);
  if (site.is_effect) site.expansion.effects.push_back(id);
  site.expansion.is_opaque |= site.is_opaque;
  return id;
}

TermId Translator::element(TermId whole, uint32_t node, size_t position) {
  const Term& source = terms_[whole];
  const uint32_t label = terms_.label(absl::StrCat("element ", position));
  // An equal loop with another state has made all its elements already.
  if (const TermId known = terms_.find(label, {&whole, 1})) return known;
  const TermId id = terms_.intern({Term::kElement,
                                   source.shape.subshape(node),
                                   source.module,
                                   source.source,
                                   node,
                                   {whole},
                                   label,
                                   source.is_effect,
                                   source.is_opaque},
                                  {&whole, 1});
  matcher_.propagate(id, {});
  return id;
}

Leaves Translator::elements(TermId whole) {
  const Shape shape = terms_[whole].shape;
  if (!shape.is_tuple()) return {whole};
  Leaves leaves(shape.node_count());
  for (uint32_t node = 1; node < leaves.size(); ++node) {
    if (!shape.subshape(node).is_tuple()) leaves[node] = element(whole, node, node);
  }
  return leaves;
}

TermId Translator::converted(TermId term, InstructionId id) {
  const Shape& shape = module_[id].shape;
  if (terms_[term].shape.type() == shape.type()) return term;
  const uint32_t label = terms_.label("as " + shape.text_without_layout());
  const TermId result =
      terms_.intern({Term::kConversion, shape, &module_, id, 0, {term}, label}, {&term, 1});
  matcher_.propagate(result, {});
  return result;
}

}  // namespace hlod::eval
