#include "ir/eval/validation/cut.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "ir/eval/operation.h"
#include "support/error.h"
#include "support/reversed.h"

namespace hlod::eval {
namespace {

bool is_changed(const Term& term) { return !term.is_in_old || !term.is_in_new; }

bool is_collective(const Term& term) {
  return term.kind == Term::kOperation &&
         info(term.instruction().opcode).is(OpcodeInfo::kCollective);
}

bool is_splat(const TermGraph& terms, const Term& term) {
  if (term.is(Opcode::kBroadcast)) return is_splat(terms, terms[term.operands[0]]);
  return term.is(Opcode::kConstant) && term.shape.is_scalar();
}

// Writes terms as the instructions of one computation.
class RegionBuilder {
 public:
  RegionBuilder(const TermGraph& terms, Module& module)
      : terms_(terms), module_(module), computation_(module.add(Computation{.name = "region"})) {}

  void add_input(TermId id) {
    const Term& term = terms_[id];
    Instruction parameter{
        .name = Name(term.name()), .opcode = Opcode::kParameter, .shape = held_shape(term.shape)};
    // They say whether it is the same on all devices.
    if (term.kind == Term::kVariable) parameter.attributes = term.instruction().attributes;
    parameter.parameter_number = static_cast<int32_t>(module_.size(computation_));
    values_[id] = module_.add(computation_, std::move(parameter));
  }

  void add(TermId id) {
    const Term& term = terms_[id];
    const InstructionId value =
        term.kind == Term::kOperation ? operation(term)
        : term.kind == Term::kElement
            ? element(values_.at(term.operands[0]), term.node)
            : unary(Opcode::kConvert, term.shape, values_.at(term.operands[0]));
    values_[id] = value;
  }

  ComputationId finish(TermId root) {
    module_.set_root(computation_, values_.at(root));
    return computation_;
  }

 private:
  InstructionId unary(Opcode opcode, const Shape& shape, InstructionId operand,
                      Attributes attributes = {}) {
    return module_.add(computation_, {.opcode = opcode,
                                      .shape = shape,
                                      .operands = {operand},
                                      .attributes = std::move(attributes)});
  }

  InstructionId element(InstructionId value, uint32_t node) {
    for (const int64_t i : module_[value].shape.index_of(node)) {
      Attributes index;
      index.set({Attr::kIndex, absl::StrCat(i), {i}});
      value = unary(Opcode::kGetTupleElement, module_[value].shape.element(i), value, index);
    }
    return value;
  }

  InstructionId operation(const Term& term) {
    Instruction instruction = term.instruction();
    std::span<const TermId> leaves = term.operands;
    for (InstructionId& operand : instruction.operands) {
      const Shape& declared = (*term.module)[operand].shape;
      operand = assemble(declared, leaves);
      // Only here does a layout matter, and terms leave out the copy that gave it.
      if (instruction.opcode == Opcode::kBitcast) operand = unary(Opcode::kCopy, declared, operand);
    }
    for (ComputationId& callee : instruction.callees) callee = clone(*term.module, callee);
    return module_.add(computation_, std::move(instruction));
  }

  // Takes the value's leaves off the front.
  InstructionId assemble(const Shape& shape, std::span<const TermId>& leaves) {
    const TermId leaf = leaves.front();
    leaves = leaves.subspan(1);
    if (leaf) return values_.at(leaf);
    Instruction tuple{.opcode = Opcode::kTuple, .shape = shape};
    for (const Shape& element : shape.elements())
      tuple.operands.push_back(assemble(element, leaves));
    return module_.add(computation_, std::move(tuple));
  }

  ComputationId clone(const Module& from, ComputationId original) {
    const std::pair key(&from, original);
    if (const auto known = clones_.find(key); known != clones_.end()) return known->second;
    for (const InstructionId id : from.instructions(original)) {
      for (const ComputationId callee : from[id].callees) clone(from, callee);
    }
    const ComputationId copy = module_.add(Computation{.name = from[original].name}, computation_);
    absl::flat_hash_map<InstructionId, InstructionId> copies;
    for (const InstructionId id : from.instructions(original)) {
      Instruction instruction = from[id];
      for (InstructionId& operand : instruction.operands) operand = copies.at(operand);
      for (ComputationId& callee : instruction.callees) callee = clone(from, callee);
      copies[id] = module_.add(copy, std::move(instruction));
    }
    module_.set_root(copy, copies.at(from[original].root));
    return clones_[key] = copy;
  }

  const TermGraph& terms_;
  Module& module_;
  ComputationId computation_;
  absl::flat_hash_map<TermId, InstructionId> values_;
  absl::flat_hash_map<std::pair<const Module*, ComputationId>, ComputationId> clones_;
};

}  // namespace

Cut::Cut(const TermGraph& terms, TermId old, TermId fresh, Reach reach)
    : terms_(terms), old_(old), fresh_(fresh) {
  // Users come first, so each term is met with the most reach that any path leaves it.
  std::map<TermId, Reach> pending = {{old, reach}, {fresh, reach}};
  const bool follows_constants = reach.surroundings > 0 || terms[old].is_constant;
  bool changes_collective = false;
  while (!pending.empty()) {
    auto [id, left] = *pending.rbegin();
    pending.erase(id);
    const Term& term = terms[id];
    const bool is_token = term.shape.is_token();
    if (term.is_opaque && !is_token &&
        (!term.is_in_old || (id == old && !term.is_in_new && !term.is_effect))) {
      throw Error("the pass changed %" + term.name() + ", which cannot be run");
    }
    bool is_computed = term.kind != Term::kVariable && !term.is_opaque && !is_token;
    if (is_changed(term)) {
      changes_collective |= is_collective(term);
      if (term.is_in_old && !term.is_constant) is_computed &= left.removed-- > 0;
    } else if (!(term.is_constant && follows_constants) && !is_splat(terms, term)) {
      const bool is_costly = term.is(Opcode::kWhile) || term.is(Opcode::kConditional) ||
                             (is_collective(term) && !changes_collective);
      is_computed &= left.surroundings-- > 0 && !is_costly;
    }
    members_.push_back({id, !is_computed});
    if (!is_computed) continue;
    for (const TermId operand : term.operands) {
      if (!operand) continue;
      Reach& most = pending[operand];
      most = {std::max(most.removed, left.removed), std::max(most.surroundings, left.surroundings)};
    }
  }
  std::ranges::reverse(members_);
}

std::vector<std::string> Cut::input_names() const {
  std::vector<std::string> names;
  for (const auto [id, is_input] : members_) {
    if (is_input) names.push_back(terms_[id].name());
  }
  return names;
}

std::vector<uint32_t> Cut::fingerprint() const {
  absl::flat_hash_map<TermId, uint32_t> positions = {{TermId{}, 0}};
  std::vector<uint32_t> words;
  for (const auto [id, is_input] : members_) {
    const Term& term = terms_[id];
    positions.try_emplace(id, positions.size());
    if (is_input) {
      words.insert(words.end(), {TermId::kNone, term.input_label});
      continue;
    }
    words.insert(words.end(), {term.label, static_cast<uint32_t>(term.operands.size())});
    for (const TermId operand : term.operands) words.push_back(positions.at(operand));
  }
  words.insert(words.end(), {positions.at(old_), positions.at(fresh_)});
  return words;
}

bool Cut::depends_on_sizes() const {
  bool has_constant = false, counts_elements = false;
  for (const auto [id, is_input] : members_) {
    const Term& term = terms_[id];
    if (is_input || term.kind != Term::kOperation) continue;
    const Opcode opcode = term.instruction().opcode;
    has_constant |= opcode == Opcode::kConstant && is_changed(term);
    if (!is_changed(term) || info(opcode).is(OpcodeInfo::kElementwise) || is_collective(term) ||
        opcode == Opcode::kConstant || opcode == Opcode::kBroadcast ||
        opcode == Opcode::kTranspose) {
      continue;
    }
    if (opcode != Opcode::kDot && opcode != Opcode::kReduce) return true;
    counts_elements = true;
  }
  return has_constant && counts_elements;
}

ComputationId Cut::build(Side side, Module& module) const {
  const TermId root = side == Side::kOld ? old_ : fresh_;
  absl::flat_hash_set<TermId> needed = {root};
  for (const auto [id, is_input] : reversed(members_)) {
    if (!is_input && needed.contains(id))
      needed.insert(terms_[id].operands.begin(), terms_[id].operands.end());
  }
  RegionBuilder builder(terms_, module);
  for (const auto [id, is_input] : members_) {
    if (is_input) builder.add_input(id);
  }
  for (const auto [id, is_input] : members_) {
    if (!is_input && needed.contains(id)) builder.add(id);
  }
  return builder.finish(root);
}

}  // namespace hlod::eval
