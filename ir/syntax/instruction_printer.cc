#include "ir/syntax/instruction_printer.h"

#include <algorithm>

#include "ir/syntax/attribute_defaults.h"
#include "ir/syntax/list_separator.h"
#include "ir/syntax/literal_text.h"

namespace hlod {
namespace {

// Whether it is one operation on all its parameters in order, so that sugar loses nothing.
bool is_one_operation(const Module& module, ComputationId id) {
  if (!module[id].root) return false;
  const Instruction& root = module[module[id].root];
  if (root.opcode == Opcode::kParameter) return false;
  return module.size(id) == root.operands.size() + 1 &&
         std::ranges::equal(root.operands, module.parameters(id));
}

// Sugar takes the operation's shapes from the start, and has one place for each attribute.
bool is_all_in_start(const Module& module, const Instruction& start, ComputationId callee) {
  if (!module[callee].root) return false;
  const Instruction& root = module[module[callee].root];
  const bool is_alias_ambiguous = start.attributes.has(Attr::kOutputToOperandAliasing) &&
                                  info(root.opcode).has_attribute(Attr::kOutputToOperandAliasing);
  return !is_alias_ambiguous && start.operands.size() == root.operands.size() &&
         start.shape.tuple_size() >= 2 && equal_ignoring_layout(start.shape.element(1), root.shape);
}

// The callees that print under `key`, which is an attribute of the instruction's opcode.
std::span<const ComputationId> callees_under(const Module& module, InstructionId id, Attr key) {
  const Instruction& instruction = module[id];
  const std::span<const ComputationId> all = instruction.callees;
  const bool is_if = instruction.opcode == Opcode::kConditional && all.size() == 2 &&
                     !instruction.operands.empty() &&
                     module.operand(id, 0).shape.type() == ElementType::kPred;
  const auto one = [&](size_t i) { return i < all.size() ? all.subspan(i, 1) : all.first(0); };
  switch (key) {
    case Attr::kBody:
    case Attr::kSelect:
      return one(0);
    case Attr::kCondition:
    case Attr::kScatter:
      return one(1);
    case Attr::kTrueComputation:
    case Attr::kFalseComputation:
      return is_if ? one(key == Attr::kTrueComputation ? 0 : 1) : all.first(0);
    case Attr::kBranchComputations:
      return is_if ? all.first(0) : all;
    case Attr::kToApply:
      return instruction.opcode == Opcode::kCustomCall ? all.first(0) : all;
    default:
      return all;
  }
}

// Whether their text follows from the list and the opcode alone, but for the name of one callee.
bool has_plain_attributes(const Module& module, InstructionId id) {
  const Instruction& instruction = module[id];
  return instruction.callees.size() <= (instruction.opcode == Opcode::kOpaque ? 0 : 1) &&
         !(instruction.shape.is_tuple() && instruction.attributes.has(Attr::kSharding)) &&
         !has_defaults_from_shapes(instruction.opcode) && module.control_predecessors(id).empty();
}

}  // namespace

bool fits_async_sugar(const Module& module, ComputationId id) {
  const auto is_start = [&](Use use) {
    const Instruction& caller = module[use.user];
    return caller.opcode == Opcode::kAsyncStart &&
           (module[id].is_implicit || is_all_in_start(module, caller, id));
  };
  const std::span<const Use> callers = module.callers(id);
  return !callers.empty() && std::ranges::all_of(callers, is_start) && is_one_operation(module, id);
}

template <typename Key>
void InstructionPrinter::reference(Key id) {
  if (percent_) out_ += '%';
  out_ += name(id);
}

// A line is a dozen short appends, and calling them would cost more than they do.
[[gnu::flatten]] void InstructionPrinter::instruction(InstructionId id) {
  reference(id);
  out_ += " = ";
  operation(id);
}

void InstructionPrinter::computation_header(ComputationId id) {
  reference(id);
  out_ += " (";
  const char* separator = "";
  for (const InstructionId parameter : module_.parameters(id)) {
    out_.append(std::exchange(separator, ", ")).append(name(parameter)).append(": ");
    out_ += module_[parameter].shape.text_without_layout();
  }
  const InstructionId root = module_[id].root;
  out_.append(") -> ").append(root ? module_[root].shape.text_without_layout() : "()").append(" {");
}

[[gnu::noinline]] bool InstructionPrinter::is_sugar(ComputationId id) {
  const auto [entry, is_new] = is_sugar_.try_emplace(id);
  if (is_new) entry->second = (names_ || module_[id].is_implicit) && fits_async_sugar(module_, id);
  return entry->second;
}

// For a step of an asynchronous chain that prints as `op-start` and so on, that `op`.
InstructionId InstructionPrinter::wrapped_operation(InstructionId id) {
  InstructionId start = id;
  while (continues_async(module_[start].opcode)) {
    const auto known = start_of_chain_.find(start);
    start = known != start_of_chain_.end() ? known->second : module_[start].operands[0];
  }
  if (start != id) start_of_chain_[id] = start;
  const Instruction& first = module_[start];
  if (first.opcode != Opcode::kAsyncStart || first.callees.empty()) return {};
  return is_sugar(first.callees[0]) ? module_[first.callees[0]].root : InstructionId{};
}

void InstructionPrinter::operation(InstructionId id) {
  const Instruction& instruction = module_[id];
  if (!instruction.shape.is_unknown()) out_.append(instruction.shape.text()) += ' ';
  const InstructionId wrapped = wrapped_operation(id);
  opcode(wrapped ? wrapped : id);
  if (wrapped) out_ += name_of(instruction.opcode).substr(std::string_view("async").size());
  operands(id);
  if (names_ != nullptr && !wrapped && has_plain_attributes(module_, id)) {
    return remembered_attributes(id);
  }
  attributes(id, wrapped);
}

// Most instructions share their list with many others.
void InstructionPrinter::remembered_attributes(InstructionId id) {
  const Instruction& instruction = module_[id];
  const bool has_callee = !instruction.callees.empty();
  const auto [entry, is_new] =
      printed_.try_emplace({instruction.attributes.begin(), instruction.opcode, has_callee});
  auto& [whole, name] = entry->second;
  const auto repeat = [&](size_t begin, size_t end) { out_.append(out_, begin, end - begin); };
  if (is_new) {
    whole.begin = out_.size();
    last_callee_ = {};
    attributes(id, {});
    whole.end = out_.size();
    name = last_callee_;
  } else if (name.begin == name.end) {
    repeat(whole.begin, whole.end);
  } else {
    repeat(whole.begin, name.begin);
    reference(instruction.callees[0]);
    repeat(name.end, whole.end);
  }
}

[[gnu::noinline]] void InstructionPrinter::attributes(InstructionId id, InstructionId wrapped) {
  const Instruction& instruction = module_[id];
  if (wrapped && instruction.opcode == Opcode::kAsyncStart) {
    attribute(id, Attr::kAsyncExecutionThread);
    own_attributes(wrapped);
    attribute(id, Attr::kOutputToOperandAliasing);
    unknown_attributes(id);
  } else {
    own_attributes(id);
  }
  placement_attributes(id, instruction.opcode == Opcode::kAsyncStart && wrapped ? wrapped : id);
  annotations(id);
}

void InstructionPrinter::opcode(InstructionId id) {
  const Instruction& instruction = module_[id];
  out_ += instruction.opcode == Opcode::kOpaque ? instruction.attributes.text(Attr::kOpaqueOpcode)
                                                : name_of(instruction.opcode);
}

void InstructionPrinter::operands(InstructionId id) {
  const Instruction& instruction = module_[id];
  out_ += '(';
  if (instruction.opcode == Opcode::kParameter)
    out_ += std::to_string(instruction.parameter_number);
  if (instruction.literal) append_literal(out_, *instruction.literal);
  size_t index = 0;
  for (const InstructionId operand : instruction.operands) {
    append_list_separator(out_, index++);
    this->operand(operand);
  }
  out_ += ')';
}

void InstructionPrinter::operand(InstructionId id) {
  if (!name(id).empty()) return reference(id);
  const Instruction& inner = module_[id];
  if (inner.opcode != Opcode::kGetTupleElement) return operation(id);
  operand(inner.operands[0]);
  out_.append("#").append(inner.attributes.text(Attr::kIndex));
}

void InstructionPrinter::callee(ComputationId id) {
  if (names_ || !module_[id].is_implicit) return reference(id);
  out_ += '{';
  for (const InstructionId inner : module_.instructions(id)) {
    if (name(inner).empty()) continue;
    out_ += module_.is_root(inner) ? " ROOT " : " ";
    instruction(inner);
  }
  out_ += " }";
}

void InstructionPrinter::callees(InstructionId id, Attr key) {
  const std::span<const ComputationId> list = callees_under(module_, id, key);
  if (list.empty()) return;
  const bool is_list = lists_callees(key);
  this->key(key);
  if (is_list) out_ += '{';
  const char* separator = "";
  for (const ComputationId one : list) {
    out_ += std::exchange(separator, ", ");
    last_callee_.begin = out_.size();
    callee(one);
    last_callee_.end = out_.size();
  }
  if (is_list) out_ += '}';
}

void InstructionPrinter::key(Attr key) {
  out_ += ", ";
  out_ += name_of(key);
  out_ += '=';
}

bool InstructionPrinter::attribute(InstructionId id, const Attribute& attribute) {
  if (is_implied(module_, id, attribute)) return false;
  key(attribute.key());
  out_ += attribute.text();
  return true;
}

void InstructionPrinter::own_attributes(InstructionId id) {
  const Instruction& instruction = module_[id];
  for (const AttributeRule rule : info(instruction.opcode).attributes) {
    if (names_callees(rule.key)) {
      callees(id, rule.key);
    } else if (rule.key != Attr::kResultAccuracy && !attribute(id, rule.key)) {
      const std::string value = implied_value(module_, id, rule.key);
      if (value.empty() || instruction.attributes.find_unknown_value(rule.key)) continue;
      key(rule.key);
      out_ += value;
    }
  }
  unknown_attributes(id);
}

// An opaque instruction's are all unknown, even those that name its callees.
void InstructionPrinter::unknown_attributes(InstructionId id) {
  for (const Attribute& attribute : module_[id].attributes) {
    if (attribute.key() == Attr::kUnknown) out_.append(", ").append(attribute.text());
  }
}

// One sharding for a whole tuple prints once for each of its arrays.
bool InstructionPrinter::sharding(InstructionId id) {
  const std::string_view text = module_[id].attributes.text(Attr::kSharding);
  const Shape& shape = module_[id].shape;
  if (text.empty() || text[1] == '{' || text[1] == '}' || !shape.is_tuple()) {
    return attribute(id, Attr::kSharding);
  }
  key(Attr::kSharding);
  out_ += '{';
  for (size_t i = 0, count = std::max<size_t>(shape.leaf_count(), 1); i < count; ++i) {
    append_list_separator(out_, i);
    out_ += text;
  }
  out_ += '}';
  return true;
}

// An `op-start` also speaks for the operation `inner` that it wraps, but says nothing twice.
void InstructionPrinter::placement_attributes(InstructionId id, InstructionId inner) {
  if (!sharding(id) && inner != id) sharding(inner);
  if (!attribute(id, Attr::kFrontendAttributes)) attribute(inner, Attr::kFrontendAttributes);
  if (const auto predecessors = module_.control_predecessors(id); !predecessors.empty()) {
    key(Attr::kControlPredecessors);
    const char* separator = "{";
    for (const InstructionId predecessor : predecessors) {
      out_ += std::exchange(separator, ", ");
      reference(predecessor);
    }
    out_ += '}';
  }
  attribute(id, Attr::kStatistics);
  attribute(inner, Attr::kResultAccuracy);
}

void InstructionPrinter::metadata(InstructionId id) {
  const Attributes& attributes = module_[id].attributes;
  if (!attributes.has(Attr::kMetadata)) return;
  const size_t begin = out_.size();
  key(Attr::kMetadata);
  const bool has_frame = frames_->append_metadata(out_, attributes.text(Attr::kMetadata));
  if (!has_frame && !metadata_prints_without_frame(attributes)) out_.resize(begin);
}

void InstructionPrinter::annotations(InstructionId id) {
  attribute(id, Attr::kOrigin);
  frames_ != nullptr ? metadata(id) : void(attribute(id, Attr::kMetadata));
  attribute(id, Attr::kBackendConfig);
}

}  // namespace hlod
