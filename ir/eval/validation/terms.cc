#include "ir/eval/validation/terms.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "ir/eval/device_groups.h"
#include "ir/eval/sample_values.h"

namespace hlod::eval {
namespace {

bool affects_value(const Instruction& instruction, Attr key) {
  if (key == Attr::kBackendConfig)
    return instruction.opcode == Opcode::kCustomCall || instruction.opcode == Opcode::kOpaque;
  return !is_common_attribute(key) && key != Attr::kOutputToOperandAliasing;
}

}  // namespace

std::string Term::name() const {
  const Instruction& whole = instruction();
  return whole.name.str() + (node > 0 ? index_text(whole.shape.index_of(node)) : "");
}

std::string Term::place() const {
  return absl::StrCat("%", name(), " in %", (*module)[module->parent(source)].name);
}

TermId TermGraph::use(TermId id) {
  Term& term = terms_[id.index];
  (is_new_version_ ? term.is_in_new : term.is_in_old) = true;
  return id;
}

uint32_t TermGraph::label(std::string text) {
  return labels_.try_emplace(std::move(text), labels_.size()).first->second;
}

TermId TermGraph::intern(Term term, std::span<const TermId> identity) {
  TermId& id = by_identity_[std::pair(term.label, std::vector(identity.begin(), identity.end()))];
  return id ? use(id) : id = add(std::move(term));
}

TermId TermGraph::find(uint32_t label, std::span<const TermId> identity) {
  const auto found =
      by_identity_.find(std::pair(label, std::vector(identity.begin(), identity.end())));
  return found == by_identity_.end() ? TermId{} : use(found->second);
}

TermId TermGraph::add(Term term) {
  term.is_constant = term.kind != Term::kVariable && !term.is_opaque &&
                     std::ranges::all_of(term.operands, [&](TermId operand) {
                       return !operand || (*this)[operand].is_constant;
                     });
  const bool is_shared = term.kind == Term::kVariable && is_replicated(term.instruction());
  term.input_label = label((is_shared ? "replicated " : "") + term.shape.text_without_layout());
  terms_.push_back(std::move(term));
  return use(TermId{static_cast<uint32_t>(terms_.size() - 1)});
}

std::string identity_text(std::span<const TermId> identity) {
  std::string text;
  for (const TermId id : identity) absl::StrAppend(&text, " ", id.index);
  return text;
}

bool is_elided_constant(const Instruction& instruction) {
  return instruction.opcode == Opcode::kConstant && instruction.literal->is_elided() &&
         instruction.literal->written_text().empty();
}

std::string operation_text(const Module& module, const Instruction& instruction) {
  std::string text = absl::StrCat(std::string(name_of(instruction.opcode)),
                                  instruction.shape.text_without_layout());
  if (instruction.opcode == Opcode::kBitcast)
    absl::StrAppend(&text, module[instruction.operands[0]].shape.text(), instruction.shape.text());
  for (const Attribute& attribute : instruction.attributes) {
    if (!affects_value(instruction, attribute.key())) continue;
    // A collective's channel only says which devices its groups name.
    const bool is_any =
        attribute.key() == Attr::kChannelId && info(instruction.opcode).is(OpcodeInfo::kCollective);
    absl::StrAppend(&text, ",", static_cast<int>(attribute.key()), "=",
                    is_any ? "" : attribute.text());
  }
  if (instruction.opcode != Opcode::kConstant) return text;
  text += instruction.literal->written_text();
  for (const Literal* array : arrays_of(*instruction.literal))
    text.append(reinterpret_cast<const char*>(array->bytes().data()), array->bytes().size());
  return text;
}

}  // namespace hlod::eval
