// Putting one instruction in the place of another.
#include <algorithm>

#include "plugins/host/api/ir_invariants.h"
#include "plugins/host/api/ordering.h"
#include "plugins/host/api/rewriter.h"
#include "support/error.h"

namespace hlod {
namespace {

// Whether it is free to have any layout, which is not that of an operand, a callee or a value.
bool chooses_its_layout(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kBitcast:
    case Opcode::kCall:
    case Opcode::kConditional:
    case Opcode::kConstant:
    case Opcode::kCustomCall:
    case Opcode::kFusion:
    case Opcode::kGetTupleElement:
    case Opcode::kParameter:
    case Opcode::kWhile:
      return false;
    default:
      return instruction.shape.is_array();
  }
}

// These take an operand's bytes as they lie.
bool feeds_layout_reader(const Module& module, InstructionId id) {
  return std::ranges::any_of(module.uses(id), [&](const Use& use) {
    const Opcode opcode = module[use.user].opcode;
    return opcode == Opcode::kBitcast || opcode == Opcode::kFusion;
  });
}

// Whatever the memory that they lie in.
bool have_same_bytes(const Shape& a, const Shape& b) {
  const Layout &x = a.layout(), &y = b.layout();
  return a.is_array() && x.minor_to_major == y.minor_to_major && x.tiles == y.tiles &&
         x.element_bits == y.element_bits;
}

// Also if its value is unknown to us.
const Attribute* find_in_any_form(const Instruction& instruction, Attr key) {
  const Attribute* known = instruction.attributes.find(key);
  return known ? known : instruction.attributes.find_unknown_value(key);
}

bool is_entry_root(const Module& module, InstructionId id) {
  return module[module.entry()].root == id;
}

InstructionId earliest_user(const Module& module, std::span<const Use> uses) {
  return std::ranges::min(uses, {}, [&](const Use& use) { return module.order(use.user); }).user;
}

}  // namespace

bool Rewriter::is_new_and_unused(InstructionId id) const {
  return module_.uses(id).empty() && created_.contains(id);
}

// The replacement and the new instructions that only it leads to, or nothing if it is not new.
std::vector<InstructionId> Rewriter::built_for(InstructionId replacement) const {
  if (!is_new_and_unused(replacement) || !unattached_.contains(replacement)) return {};
  std::vector<InstructionId> built = {replacement};
  absl::flat_hash_set<InstructionId> seen;
  for (size_t i = 0; i < built.size(); ++i) {
    for (const InstructionId operand : module_[built[i]].operands) {
      if (unattached_.contains(operand) && seen.insert(operand).second) built.push_back(operand);
    }
  }
  return built;
}

// In a late module, an instruction can only take a layout that its operands have too.
void Rewriter::adopt_layout(InstructionId old, InstructionId replacement) {
  const Layout layout = module_[old].shape.layout();
  const Instruction& to = module_[replacement];
  if (!is_new_and_unused(replacement) || !chooses_its_layout(to)) return;
  const auto has_it = [&](InstructionId id) { return module_[id].shape.layout() == layout; };
  if (stage_ == Stage::kLate &&
      !(info(to.opcode).is(OpcodeInfo::kElementwise) && std::ranges::all_of(to.operands, has_it))) {
    return;
  }
  update(replacement, [&](Instruction& i) { i.shape = i.shape.with_layout(layout); });
}

bool Rewriter::can_replace(InstructionId old, InstructionId replacement) const {
  const Instruction &from = module_[old], &to = module_[replacement];
  const Attribute* sharding = find_in_any_form(from, Attr::kSharding);
  const Attribute* other = find_in_any_form(to, Attr::kSharding);
  if (from.shape != to.shape &&
      (stage_ == Stage::kLate ||
       (!have_same_bytes(from.shape, to.shape) && feeds_layout_reader(module_, old)))) {
    return false;
  }
  if (stage_ != Stage::kEarly && is_entry_root(module_, old)) {
    // Without a declared layout, the root's is the one that the caller gets.
    if (from.shape != to.shape && !module_.header().entry_layout) return false;
    if (!sharding && other) return false;
  }
  if (!sharding) return true;
  // A parameter's sharding is part of the module's interface.
  return other ? *other == *sharding : to.opcode != Opcode::kParameter;
}

// What can stand for `old` in a late module: the replacement, a copy of it, or nothing.
InstructionId Rewriter::safe_replacement(InstructionId old, InstructionId replacement) {
  std::vector<InstructionId> built = built_for(replacement);
  const BufferGuard::Verdict verdict = guard()->judge(old, replacement, built);
  if (verdict == BufferGuard::kUnsafe) {
    ++refusals_;
    return {};
  }
  if (verdict == BufferGuard::kNeedsCopy) {
    replacement =
        add(module_.parent(old),
            {.opcode = Opcode::kCopy, .shape = module_[old].shape, .operands = {replacement}}, old);
    built.insert(built.begin(), replacement);
  }
  guard()->note_replacement(old, replacement, built);
  for (const InstructionId id : built) unattached_.erase(id);
  return replacement;
}

// An existing instruction keeps what describes it. A new one is described as the old one was.
void Rewriter::inherit(InstructionId old, InstructionId replacement) {
  const Instruction &from = module_[old], &to = module_[replacement];
  const bool is_new = is_new_and_unused(replacement);
  const auto lacks = [&](Attr key) {
    return from.attributes.has(key) && !find_in_any_form(to, key);
  };
  const bool sharding =
      find_in_any_form(from, Attr::kSharding) && !find_in_any_form(to, Attr::kSharding);
  const bool metadata = is_new && lacks(Attr::kMetadata);
  const bool frontend = is_new && lacks(Attr::kFrontendAttributes);
  const bool origin = is_new ? from.attributes.has(Attr::kOrigin)
                             : lacks(Attr::kOrigin) && to.opcode != Opcode::kParameter;
  if (!sharding && !metadata && !frontend && !origin) return;
  update(replacement, [&](Instruction& heir) {
    if (sharding) heir.attributes.set(*find_in_any_form(from, Attr::kSharding));
    if (metadata) heir.attributes.set(*from.attributes.find(Attr::kMetadata));
    if (origin) heir.attributes.set(*from.attributes.find(Attr::kOrigin));
    if (frontend) {
      heir.attributes.set(*from.attributes.find(Attr::kFrontendAttributes));
      set_marked_in_place(heir.attributes, false);
    }
  });
}

// What waited for the old instruction waits for its replacement. A new replacement also waits for
// what the old one did; an existing one may be too early for that, so the users wait instead.
void Rewriter::inherit_control_edges(InstructionId old, InstructionId replacement) {
  const auto predecessors = module_.control_predecessors(old);
  const auto successors = module_.control_successors(old);
  if (predecessors.empty() && successors.empty()) return;
  const std::vector<InstructionId> before(predecessors.begin(), predecessors.end());
  const std::vector<InstructionId> after(successors.begin(), successors.end());
  std::vector<InstructionId> waiting;
  if (is_new_and_unused(replacement)) {
    waiting.push_back(replacement);
  } else {
    for (const Use& use : module_.uses(old)) waiting.push_back(use.user);
  }
  for (const InstructionId from : before) {
    for (const InstructionId to : waiting) {
      if (from != replacement) add_control_edge(from, to);
    }
  }
  for (const InstructionId to : after) {
    if (to != replacement) add_control_edge(replacement, to);
  }
}

bool Rewriter::replace(InstructionId old, InstructionId replacement) {
  if (old == replacement) return false;
  require_in(module_, replacement, module_.parent(old));
  const Shape shape = module_[old].shape;
  if (module_[replacement].shape != shape) {
    if (!equal_ignoring_layout(shape, module_[replacement].shape)) {
      throw Error("replaced " + quoted_name(module_, old) + ", of shape " + shape.text() +
                  ", with " + quoted_name(module_, replacement) + ", of shape " +
                  module_[replacement].shape.text());
    }
    adopt_layout(old, replacement);
  }
  const InstructionId offered = replacement;
  if (!can_replace(old, offered)) replacement = {};
  if (replacement && stage_ == Stage::kLate) replacement = safe_replacement(old, offered);
  if (!replacement) {
    if (is_new_and_unused(offered)) remove_dead({offered}, old);
    return false;
  }
  inherit(old, replacement);
  inherit_control_edges(old, replacement);
  replace_uses(old, replacement);
  if (!module_.uses(old).empty() || module_[old].opcode == Opcode::kParameter) return true;

  std::vector<InstructionId> operands(module_[old].operands.begin(), module_[old].operands.end());
  remove(old);
  remove_dead(std::move(operands), replacement);
  return true;
}

void Rewriter::replace_uses(InstructionId old, InstructionId replacement) {
  require_in(module_, replacement, module_.parent(old));
  if (old == replacement) return;
  std::vector<Use> uses(module_.uses(old).begin(), module_.uses(old).end());
  std::erase_if(uses, [&](const Use& use) { return use.user == replacement; });
  if (!uses.empty() && module_.precedes(earliest_user(module_, uses), replacement)) {
    const std::vector<InstructionId> list =
        dependencies_since(module_, replacement, earliest_user(module_, uses));
    const absl::flat_hash_set<InstructionId> needed(list.begin(), list.end());
    std::erase_if(uses, [&](const Use& use) { return needed.contains(use.user); });
    if (!uses.empty()) place_ahead(module_, replacement, earliest_user(module_, uses));
  }
  for (const Use& use : uses) module_.set_operand(use.user, use.index, replacement);
  if (module_.is_root(old)) module_.set_root(module_.parent(old), replacement);
}

}  // namespace hlod
