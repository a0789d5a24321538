#include "buffers.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "hlod/asynchronous.h"

namespace hlod::sdk {
namespace {

// Its results may lie in its operands, or it may use them after it has run.
bool is_unmodelled(Instruction step) {
  const Opcode opcode = step.opcode();
  return opcode == Opcode::kOther || is_asynchronous(opcode) || opcode == Opcode::kTupleSelect ||
         (opcode == Opcode::kCopy && !step.shape().is_array()) ||
         (opcode == Opcode::kSlice && step.is_marked_in_place());
}

Value::Kind kind_of_value(Opcode opcode) {
  if (opcode == Opcode::kParameter) return Value::kArgument;
  if (opcode == Opcode::kConstant) return Value::kConstant;
  return is_control_flow(opcode) ? Value::kCalleeResult : Value::kWritten;
}

bool only_forwards(Opcode opcode) {
  return opcode == Opcode::kTuple || opcode == Opcode::kGetTupleElement ||
         opcode == Opcode::kBitcast || opcode == Opcode::kOptBarrier ||
         opcode == Opcode::kAddDependency || opcode == Opcode::kDomain;
}

ValueId find_root(std::vector<ValueId>& parents, ValueId id) {
  if (id == kNoValue) return id;
  while (parents[id] != id) id = parents[id] = parents[parents[id]];
  return id;
}

}  // namespace

bool is_plain_copy(Instruction step) {
  if (!step.is(Opcode::kCopy)) return false;
  const Shape shape = step.shape();
  return shape.is_array() && !shape.is_dynamic() && shape == step.operand(0).shape() &&
         !step.has(Attr::kSharding);
}

Buffers::Buffers(Module module, const Scopes& scopes) : scopes_(scopes), analyses_(module) {
  for (size_t scope = 0; scope < scopes.all().size(); ++scope) {
    for (const Instruction step : scopes[scope].computation.instructions()) {
      offsets_[step] = held_.size();
      if (!forward(step)) define(step, scope);
    }
  }
  find_intact_arguments(module);
  bind_donations(module);
  collect_buffers();
  for (const Scope& scope : scopes.all()) {
    for (const Instruction step : scope.computation.instructions()) collect_reads(step);
    const Instruction root = scope.computation.root();
    for (int64_t node = 0; node < root.shape().node_count(); ++node) {
      add_read(value_at(root, node), {Read::kReturned, root, 0, {}});
    }
  }
}

ValueId Buffers::value_at(Instruction step, int64_t node) {
  const auto offset = offsets_.find(step);
  return offset == offsets_.end() ? kNoValue : find_root(heirs_, held_[offset->second + node]);
}

BufferId Buffers::buffer_of(ValueId id) { return find_root(parents_, id); }

bool Buffers::forward(Instruction step) {
  const Opcode opcode = step.opcode();
  if (!only_forwards(opcode)) return false;
  const auto append = [&](Instruction source, int64_t first, int64_t count) {
    for (int64_t i = 0; i < count; ++i) held_.push_back(value_at(source, first + i));
  };
  if (opcode == Opcode::kTuple) {
    held_.push_back(kNoValue);
    for (const Instruction operand : step.operands()) {
      append(operand, 0, operand.shape().node_count());
    }
    return true;
  }
  const Instruction source = step.operand(0);
  const bool selects = opcode == Opcode::kGetTupleElement;
  if (!selects && source.shape().node_count() != step.shape().node_count()) {
    opaque_.insert(opaque_.end(), {step, source});
    return false;
  }
  append(source, selects ? source.shape().node_at({step.tuple_index()}) : 0,
         step.shape().node_count());
  return true;
}

void Buffers::define(Instruction step, size_t scope) {
  const Shape shape = step.shape();
  const Value::Kind kind = kind_of_value(step.opcode());
  for (int64_t node = 0; node < shape.node_count(); ++node) {
    const auto id = static_cast<ValueId>(values_.size());
    held_.push_back(shape.subshape(node).is_array() ? id : kNoValue);
    if (held_.back() == kNoValue) continue;
    values_.push_back({kind, step, scope, kNoValue, {}});
    parents_.push_back(id);
    heirs_.push_back(id);
  }
  if (kind == Value::kCalleeResult) bind_callees(step);
  if (kind != Value::kWritten) return;
  if (is_plain_copy(step)) copies_.push_back(step);
  if (is_unmodelled(step)) {
    opaque_.push_back(step);
    for (const Instruction operand : step.operands()) opaque_.push_back(operand);
  }
  for (const InPlacePair& pair : analyses_.in_place_pairs(step)) {
    const ValueId result = value_at(step, pair.output);
    if (result == kNoValue) continue;
    values_[result].previous = value_at(step.operand(pair.operand), pair.operand_node);
    unite(result, values_[result].previous);
    updates_[step].push_back(pair);
  }
}

void Buffers::bind_callees(Instruction step) {
  const bool is_loop = step.is(Opcode::kWhile), is_call = step.is(Opcode::kCall);
  if (is_loop) bind(step, step.operand(0));
  for (size_t i = 0; i < step.callee_count(); ++i) {
    const Computation callee = step.callee(i);
    const bool is_shared = callee.call_count() > 1;
    for (size_t number = 0; number < callee.parameter_count(); ++number) {
      const Instruction parameter = callee.parameter(static_cast<int64_t>(number));
      bind(parameter, step.operand(is_loop || is_call ? number : i + 1));
      if (is_shared) opaque_.push_back(parameter);
    }
    if (!is_loop || i == 0) bind(step, callee.root());
    if (is_shared) opaque_.push_back(callee.root());
  }
  std::unordered_map<BufferId, ValueId> passed;
  for (const Instruction operand : step.operands()) {
    for (int64_t node = 0; node < operand.shape().node_count(); ++node) {
      passed[buffer_of(value_at(operand, node))] = value_at(operand, node);
    }
  }
  for (int64_t node = 0; node < step.shape().node_count(); ++node) {
    const ValueId result = value_at(step, node);
    const auto taken = passed.find(buffer_of(result));
    if (result != kNoValue && taken != passed.end()) values_[result].previous = taken->second;
  }
}

void Buffers::bind(Instruction a, Instruction b) {
  const int64_t count = std::min(a.shape().node_count(), b.shape().node_count());
  for (int64_t node = 0; node < count; ++node) unite(value_at(a, node), value_at(b, node));
}

void Buffers::unite(ValueId a, ValueId b) {
  if (a != kNoValue && b != kNoValue) parents_[buffer_of(a)] = buffer_of(b);
}

void Buffers::find_intact_arguments(Module module) {
  const size_t entry = scopes_.index_of(module.entry());
  std::unordered_set<BufferId> intact;
  for (ValueId id = 0; id < values_.size(); ++id) {
    if (values_[id].kind == Value::kArgument && values_[id].scope == entry) {
      intact.insert(buffer_of(id));
    }
  }
  for (ValueId id = 0; id < values_.size(); ++id) {
    if (values_[id].kind == Value::kWritten) intact.erase(buffer_of(id));
  }
  for (ValueId id = 0; id < values_.size(); ++id) {
    is_intact_.push_back(intact.contains(buffer_of(id)));
  }
}

void Buffers::bind_donations(Module module) {
  const Instruction root = module.entry().root();
  for (const Alias& alias : analyses_.declared_aliases()) {
    const Instruction parameter = module.entry().parameter(alias.operand);
    unite(value_at(root, root.shape().node_at(alias.output_index)),
          value_at(parameter, parameter.shape().node_at(alias.operand_index)));
  }
}

void Buffers::collect_buffers() {
  for (const Instruction copy : copies_) {
    buffers_.try_emplace(buffer_at(copy));
    buffers_.try_emplace(buffer_at(copy.operand(0)));
  }
  for (ValueId id = 0; id < values_.size(); ++id) {
    const auto found = buffers_.find(buffer_of(id));
    if (found == buffers_.end()) continue;
    Presence& presence = found->second.scopes[values_[id].scope];
    presence.values.push_back(id);
    presence.is_written |= values_[id].kind == Value::kWritten;
    found->second.has_constant |= values_[id].kind == Value::kConstant;
  }
  // Callees come first, so one sweep carries a write all the way out.
  for (auto& [id, buffer] : buffers_) {
    for (const auto& [scope, presence] : buffer.scopes) {
      const Instruction caller = scopes_[scope].caller;
      if (!caller || !presence.is_written) continue;
      const auto outer = buffer.scopes.find(scopes_.index_of(caller.parent()));
      if (outer != buffer.scopes.end()) outer->second.is_written = true;
    }
  }
  for (const Instruction step : opaque_) {
    for (int64_t node = 0; node < step.shape().node_count(); ++node) {
      const auto found = buffers_.find(buffer_of(value_at(step, node)));
      if (found != buffers_.end()) found->second.is_opaque = true;
    }
  }
}

void Buffers::collect_reads(Instruction step) {
  if (only_forwards(step.opcode())) return;
  const std::vector<Instruction> operands = step.operands();
  for (size_t i = 0; i < operands.size(); ++i) {
    for (int64_t node = 0; node < operands[i].shape().node_count(); ++node) {
      const ValueId id = value_at(operands[i], node);
      if (!buffers_.contains(buffer_of(id))) continue;
      const Instruction parameter = step.is(Opcode::kFusion)
                                        ? step.callee().parameter(static_cast<int64_t>(i))
                                        : Instruction{};
      add_read(id, {kind_of_read(step, i, node), step, i, parameter});
    }
  }
}

Read::Kind Buffers::kind_of_read(Instruction step, size_t operand, int64_t node) {
  if (is_control_flow(step.opcode())) {
    const bool picks_branch = step.is(Opcode::kConditional) && operand == 0;
    return picks_branch ? Read::kPlain : Read::kPassed;
  }
  if (const auto pairs = updates_.find(step); pairs != updates_.end()) {
    const bool is_updated = std::ranges::any_of(pairs->second, [&](const InPlacePair& pair) {
      return static_cast<size_t>(pair.operand) == operand && pair.operand_node == node;
    });
    return is_updated ? Read::kUpdated : Read::kPlain;
  }
  const Instruction source = step.operand(operand);
  if (step.shape() != source.shape() || !buffers_.contains(buffer_at(step))) return Read::kPlain;
  const bool is_elementwise = step.shape().is_array() &&
                              std::ranges::count(step.operands(), source) == 1 &&
                              analyses_.can_share({source}, {step});
  return is_elementwise ? Read::kElementwise : Read::kPlain;
}

void Buffers::add_read(ValueId id, const Read& read) {
  if (buffers_.contains(buffer_of(id))) values_[id].reads.push_back(read);
}

BufferId Buffers::merge(BufferId a, BufferId b) {
  if (a == b) return a;
  if (buffer(a).scopes.size() < buffer(b).scopes.size()) std::swap(a, b);
  Buffer& kept = buffers_.at(a);
  for (auto& [scope, presence] : buffers_.at(b).scopes) {
    Presence& joint = kept.scopes[scope];
    if (joint.values.size() < presence.values.size()) joint.values.swap(presence.values);
    joint.values.insert(joint.values.end(), presence.values.begin(), presence.values.end());
    joint.is_written |= presence.is_written;
  }
  buffers_.erase(b);
  return parents_[b] = a;
}

void Buffers::set_written(BufferId id, size_t scope, bool is_written) {
  buffers_.at(id).scopes.at(scope).is_written = is_written;
}

void Buffers::note_removal(ValueId copy, ValueId source) {
  const std::vector<Read> moved = std::exchange(values_[copy].reads, {});
  values_[source].reads.insert(values_[source].reads.end(), moved.begin(), moved.end());
  heirs_[copy] = source;
}

void Buffers::forget(ValueId id, const Read& read) {
  std::erase_if(values_[id].reads, [&](const Read& other) {
    return other.kind == read.kind && other.reader == read.reader && other.number == read.number;
  });
}

CopyGraph::CopyGraph(Buffers& buffers) {
  for (const Instruction copy : buffers.copies()) {
    const BufferId from = buffers.buffer_at(copy.operand(0)), to = buffers.buffer_at(copy);
    if (from == to) continue;
    neighbours_[from].push_back(to);
    neighbours_[to].push_back(from);
  }
}

Span<BufferId> CopyGraph::neighbours(BufferId id) const {
  const auto found = neighbours_.find(id);
  return found == neighbours_.end() ? Span<BufferId>() : Span<BufferId>(found->second);
}

}  // namespace hlod::sdk
