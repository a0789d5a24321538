#include "ir/core/module.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "ir/core/name_index.h"
#include "ir/core/transaction.h"

namespace hlod {
namespace {

bool same_but_for_operands(const Instruction& a, const Instruction& b) {
  const bool same_literal =
      a.literal.get() == b.literal.get() || (a.literal && b.literal && *a.literal == *b.literal);
  return a.opcode == b.opcode && a.name == b.name && a.parameter_number == b.parameter_number &&
         a.shape == b.shape && a.callees == b.callees && a.attributes == b.attributes &&
         same_literal;
}

auto parameter_rank(const Module& module) {
  return [&module](InstructionId id) {
    return std::pair(module[id].parameter_number, module.order(id));
  };
}

}  // namespace

// Few instructions have any, so they are kept aside.
struct Module::ControlEdges {
  using Lists = absl::flat_hash_map<InstructionId, std::vector<InstructionId>>;
  Lists predecessors, successors;

  static std::span<const InstructionId> of(const Lists& lists, InstructionId id) {
    if (lists.empty()) return {};
    const auto list = lists.find(id);
    return list == lists.end() ? std::span<const InstructionId>() : list->second;
  }
};

Module::Module()
    : header_(ModuleHeader{}),
      stack_frames_(StackFrameTables{}),
      names_(std::make_unique<NameIndex>(*this)),
      control_edges_(std::make_unique<ControlEdges>()) {}

Module::~Module() = default;

bool Module::precedes(InstructionId a, InstructionId b) const {
  return parent(a) == parent(b) ? order(a) < order(b) : order(parent(a)) < order(parent(b));
}

std::span<const InstructionId> Module::parameters(ComputationId id) const {
  HLOD_DCHECK(live(id).parameters_sorted);
  return live(id).parameters;
}

void Module::sort_parameters(ComputationId id) {
  ComputationNode& node = computations_[id];
  if (std::exchange(node.parameters_sorted, true)) return;
  std::ranges::sort(node.parameters, {}, parameter_rank(*this));
}

InstructionId Module::parameter(ComputationId id, int64_t number) const {
  const auto all = parameters(id);
  const auto number_of = [&](InstructionId p) { return int64_t{(*this)[p].parameter_number}; };
  if (static_cast<size_t>(number) < all.size() && number_of(all[number]) == number &&
      (number == 0 || number_of(all[number - 1]) < number)) {
    return all[number];
  }
  const auto found = std::ranges::lower_bound(all, number, {}, number_of);
  return found != all.end() && number_of(*found) == number ? *found : InstructionId{};
}

std::span<const InstructionId> Module::control_predecessors(InstructionId id) const {
  return ControlEdges::of(control_edges_->predecessors, id);
}

std::span<const InstructionId> Module::control_successors(InstructionId id) const {
  return ControlEdges::of(control_edges_->successors, id);
}

InstructionId Module::find(ComputationId scope, std::string_view name) const {
  return names_->first(scope, name);
}

std::vector<InstructionId> Module::find_all(std::string_view name) const {
  return find_all({}, name);
}

std::vector<InstructionId> Module::find_all(ComputationId scope, std::string_view name) const {
  std::vector<InstructionId> found = names_->all(scope, name);
  std::ranges::sort(found, [&](InstructionId a, InstructionId b) { return precedes(a, b); });
  return found;
}

ComputationId Module::find_computation(std::string_view name) const {
  const auto found = names_->computations(name);
  return found.empty() ? ComputationId{} : found.front();
}

std::span<const ComputationId> Module::find_computations(std::string_view name) const {
  return names_->computations(name);
}

bool Module::may_repeat_names() const { return names_->may_repeat(); }

std::string Module::unused_name(std::string_view stem) { return names_->unused_name(stem); }

void Module::reserve(size_t instruction_count) { names_->reserve(instruction_count); }

void Module::prefetch(std::string_view name) const { names_->prefetch(name); }

template <typename Key>
void Module::report(IdSet<Key> ChangeFeed::*set, Key key) {
  HLOD_DCHECK(shared_reads_.load(std::memory_order_relaxed) == 0);
  for (ChangeFeed* feed : feeds_) {
    if (!feed->everything_) (feed->*set).insert(key);
  }
}

void Module::report_header() {
  HLOD_DCHECK(shared_reads_.load(std::memory_order_relaxed) == 0);
  for (ChangeFeed* feed : feeds_) feed->header_ = !feed->everything_;
}

void Module::connect_operand(InstructionId id, uint32_t index) {
  InstructionNode& node = instructions_[id];
  const InstructionId operand = node.instruction.operands[index];
  HLOD_DCHECK(contains(operand));
  auto& uses = instructions_[operand].uses;
  node.use_slots[index] = uses.size();
  uses.push_back({id, index});
  report(&ChangeFeed::users_changed_, operand);
}

void Module::disconnect_operand(InstructionId id, uint32_t index) {
  const InstructionNode& node = instructions_[id];
  const InstructionId operand = node.instruction.operands[index];
  auto& uses = instructions_[operand].uses;
  const uint32_t slot = node.use_slots[index];
  HLOD_DCHECK(uses[slot] == Use{id, index});
  const Use last = uses[slot] = uses.back();
  instructions_[last.user].use_slots[last.index] = slot;
  uses.pop_back();
  report(&ChangeFeed::users_changed_, operand);
}

void Module::connect_callees(InstructionId id) {
  InstructionNode& node = instructions_[id];
  const Instruction& instruction = node.instruction;
  node.use_slots.resize(instruction.operands.size() + instruction.callees.size());
  for (uint32_t i = 0; i < instruction.callees.size(); ++i) {
    HLOD_DCHECK(contains(instruction.callees[i]));
    auto& callers = computations_[instruction.callees[i]].callers;
    node.use_slots[instruction.operands.size() + i] = callers.size();
    callers.push_back({id, i});
    report(&ChangeFeed::callers_changed_, instruction.callees[i]);
  }
}

void Module::disconnect_callees(InstructionId id) {
  const auto slot_of = [&](Use call) -> uint32_t& {
    return instructions_[call.user].use_slots[(*this)[call.user].operands.size() + call.index];
  };
  const Instruction& instruction = (*this)[id];
  for (uint32_t i = 0; i < instruction.callees.size(); ++i) {
    auto& callers = computations_[instruction.callees[i]].callers;
    const uint32_t slot = slot_of({id, i});
    HLOD_DCHECK(callers[slot] == Use{id, i});
    slot_of(callers[slot] = callers.back()) = slot;
    callers.pop_back();
    report(&ChangeFeed::callers_changed_, instruction.callees[i]);
  }
}

void Module::connect_all(InstructionId id) {
  connect_callees(id);
  for (uint32_t i = 0; i < (*this)[id].operands.size(); ++i) connect_operand(id, i);
}

void Module::disconnect_all(InstructionId id) {
  disconnect_callees(id);
  for (uint32_t i = 0; i < (*this)[id].operands.size(); ++i) disconnect_operand(id, i);
}

void Module::enter_parameters(InstructionId id) {
  if ((*this)[id].opcode != Opcode::kParameter) return;
  ComputationNode& node = computations_[parent(id)];
  const auto rank = parameter_rank(*this);
  node.parameters.insert(node.parameters_sorted
                             ? std::ranges::upper_bound(node.parameters, rank(id), {}, rank)
                             : node.parameters.end(),
                         id);
  report(&ChangeFeed::computations_, parent(id));
}

void Module::leave_parameters(InstructionId id) {
  if ((*this)[id].opcode != Opcode::kParameter) return;
  sort_parameters(parent(id));
  const auto rank = parameter_rank(*this);
  auto& list = computations_[parent(id)].parameters;
  InstructionId* const place = std::ranges::lower_bound(list, rank(id), {}, rank);
  list.erase(place, place + 1);
  report(&ChangeFeed::computations_, parent(id));
}

void Module::place(InstructionId id, ComputationId computation, Instruction&& instruction,
                   InstructionId before) {
  HLOD_DCHECK(contains(computation) && (!before || parent(before) == computation));
  InstructionNode& node = instructions_[id];
  node.instruction = std::move(instruction);
  node.parent = computation;
  instructions_.link(computations_[computation].instructions, id, before);
  ++instruction_count_;
  connect_all(id);
  names_->insert(id);
  enter_parameters(id);
  report(&ChangeFeed::instructions_, id);
  report(&ChangeFeed::reshaped_, id);
}

InstructionId Module::add(ComputationId computation, Instruction instruction,
                          InstructionId before) {
  const InstructionId id = instructions_.allocate();
  place(id, computation, std::move(instruction), before);
  if (transaction_) transaction_->log_.emplace_back(Transaction::Added{id});
  return id;
}

void Module::update(InstructionId id, Instruction instruction) {
  HLOD_DCHECK(contains(id));
  Instruction& current = instructions_[id].instruction;
  const bool same_count = current.operands.size() == instruction.operands.size();
  if (same_count) {
    // One by one, so that the other operands of a wide tuple do not count as changed.
    for (uint32_t i = 0; i < current.operands.size(); ++i) {
      if (current.operands[i] != instruction.operands[i]) {
        set_operand(id, i, instruction.operands[i]);
      }
    }
    if (same_but_for_operands(current, instruction)) return;
  }
  const bool renames = current.name != instruction.name;
  const bool renumbers = current.opcode != instruction.opcode ||
                         current.parameter_number != instruction.parameter_number;
  const bool changes_callees = current.callees != instruction.callees;
  if (current.shape != instruction.shape) {
    report(&ChangeFeed::reshaped_, id);
    if (is_root(id) || current.opcode == Opcode::kParameter) {
      report(&ChangeFeed::computations_, parent(id));
    }
  }

  if (renames) names_->erase(id);
  if (renumbers) leave_parameters(id);
  if (!same_count) {
    disconnect_all(id);
  } else if (changes_callees) {
    disconnect_callees(id);
  }
  std::swap(current, instruction);
  if (!same_count) {
    connect_all(id);
  } else if (changes_callees) {
    connect_callees(id);
  }
  if (renumbers) enter_parameters(id);
  if (renames) names_->insert(id);

  report(&ChangeFeed::instructions_, id);
  if (transaction_) {
    transaction_->log_.emplace_back(Transaction::Updated{id, std::move(instruction)});
  }
}

void Module::set_operand(InstructionId id, uint32_t index, InstructionId operand) {
  HLOD_DCHECK(index < (*this)[id].operands.size());
  InstructionId& current = instructions_[id].instruction.operands[index];
  if (current == operand) return;
  if (transaction_) transaction_->log_.emplace_back(Transaction::OperandSet{id, index, current});
  disconnect_operand(id, index);
  current = operand;
  connect_operand(id, index);
  report(&ChangeFeed::instructions_, id);
}

void Module::set_control_predecessors(InstructionId id, std::vector<InstructionId> predecessors) {
  if (std::ranges::equal(control_predecessors(id), predecessors)) return;
  auto& successors = control_edges_->successors;
  std::vector<InstructionId> old = std::move(control_edges_->predecessors[id]);
  control_edges_->predecessors.erase(id);
  for (const InstructionId predecessor : old) {
    std::erase(successors[predecessor], id);
    if (successors[predecessor].empty()) successors.erase(predecessor);
    report(&ChangeFeed::users_changed_, predecessor);
  }
  for (const InstructionId predecessor : predecessors) {
    std::vector<InstructionId>& list = successors[predecessor];
    if (!list.empty() && list.back() == id) continue;  // Named twice.
    list.push_back(id);
    control_edges_->predecessors[id].push_back(predecessor);
    report(&ChangeFeed::users_changed_, predecessor);
  }
  report(&ChangeFeed::instructions_, id);
  if (transaction_) transaction_->log_.emplace_back(Transaction::ControlSet{id, std::move(old)});
}

void Module::move(InstructionId id, InstructionId before) {
  HLOD_DCHECK(!before || parent(before) == parent(id));
  if (before == id || before == next(id)) return;
  if (transaction_) transaction_->log_.emplace_back(Transaction::Moved{id, next(id)});
  auto& list = computations_[parent(id)].instructions;
  names_->erase(id);
  leave_parameters(id);
  instructions_.unlink(list, id);
  instructions_.link(list, id, before);
  enter_parameters(id);
  names_->insert(id);
  report(&ChangeFeed::instructions_, id);
}

void Module::remove(InstructionId id) {
  HLOD_DCHECK(uses(id).empty() && control_successors(id).empty());
  const ComputationId computation = parent(id);
  const InstructionId old_next = next(id);
  if (is_root(id)) set_root(computation, {});
  set_control_predecessors(id, {});
  disconnect_all(id);
  names_->erase(id);
  leave_parameters(id);
  instructions_.unlink(computations_[computation].instructions, id);
  --instruction_count_;
  report(&ChangeFeed::instructions_, id);
  Instruction old = std::exchange(instructions_[id], {}).instruction;
  if (transaction_) {
    transaction_->log_.emplace_back(
        Transaction::Removed{id, computation, old_next, std::move(old)});
  } else {
    instructions_.release(id);
  }
}

void Module::place(ComputationId id, Computation computation, ComputationId before) {
  computations_[id] = {.computation = std::move(computation)};
  computations_.link(computation_list_, id, before);
  names_->insert(id);
  report(&ChangeFeed::computations_, id);
}

ComputationId Module::add(Computation computation, ComputationId before) {
  const ComputationId id = computations_.allocate();
  place(id, std::move(computation), before);
  if (transaction_) transaction_->log_.emplace_back(Transaction::ComputationAdded{id});
  return id;
}

void Module::update(ComputationId id, Computation computation) {
  Computation& current = computations_[id].computation;
  if (current == computation) return;
  const bool renames =
      current.name != computation.name || current.is_implicit != computation.is_implicit;
  if (renames) names_->erase(id);
  std::swap(current, computation);
  if (renames) names_->insert(id);
  report(&ChangeFeed::computations_, id);
  if (transaction_) {
    transaction_->log_.emplace_back(Transaction::ComputationUpdated{id, std::move(computation)});
  }
}

void Module::set_root(ComputationId id, InstructionId root) {
  Computation& current = computations_[id].computation;
  if (current.root == root) return;
  if (transaction_) transaction_->log_.emplace_back(Transaction::ComputationUpdated{id, current});
  current.root = root;
  report(&ChangeFeed::computations_, id);
}

void Module::move(ComputationId id, ComputationId before) {
  if (before == id || before == next(id)) return;
  if (transaction_) transaction_->log_.emplace_back(Transaction::ComputationMoved{id, next(id)});
  names_->erase(id);
  computations_.unlink(computation_list_, id);
  computations_.link(computation_list_, id, before);
  names_->insert(id);
  report(&ChangeFeed::computations_, id);
}

void Module::remove(ComputationId id) {
  HLOD_DCHECK(callers(id).empty());
  while (const InstructionId instruction = last(id)) remove(instruction);
  if (entry_ == id) set_entry({});
  const ComputationId old_next = next(id);
  names_->erase(id);
  computations_.unlink(computation_list_, id);
  report(&ChangeFeed::computations_, id);
  Computation old = std::exchange(computations_[id], {}).computation;
  if (transaction_) {
    transaction_->log_.emplace_back(Transaction::ComputationRemoved{id, old_next, std::move(old)});
  } else {
    computations_.release(id);
  }
}

void Module::set_entry(ComputationId id) {
  if (entry_ == id) return;
  if (transaction_) transaction_->log_.emplace_back(Transaction::EntrySet{entry_});
  entry_ = id;
  report_header();
}

void Module::log_header() {
  if (transaction_) transaction_->log_.emplace_back(Transaction::HeaderSet{header_, stack_frames_});
}

void Module::set_header(Shared<ModuleHeader> header) {
  if (*header_ == *header) return;
  log_header();
  header_ = std::move(header);
  report_header();
}

void Module::set_stack_frames(Shared<StackFrameTables> tables) {
  if (stack_frames_.get() == tables.get() || *stack_frames_ == *tables) return;
  log_header();
  stack_frames_ = std::move(tables);
  report_header();
}

}  // namespace hlod
