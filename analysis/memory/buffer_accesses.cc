#include "analysis/memory/buffer_accesses.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "analysis/flow/alias_classes.h"
#include "analysis/flow/forwarding.h"
#include "analysis/flow/uses.h"

namespace hlod {
namespace {

// As opposed to the operands that the start of an asynchronous call also holds.
bool is_result_of_callee(const Module& module, Position position) {
  const Instruction& caller = module[position.instruction];
  return is_control_flow(caller.opcode) &&
         (caller.opcode != Opcode::kAsyncStart ||
          (position.node > 0 && caller.shape.element_containing(position.node) == 1));
}

}  // namespace

ReadOnlyValues::ReadOnlyValues(const Module& module) : module_(module) {
  for (const OutputAlias& alias : module.header().input_output_aliases) {
    const Part parameter(module, module.parameter(module.entry(), alias.operand));
    aliased_.push_back(parameter.at_index(alias.operand_index).position());
  }
  std::ranges::sort(aliased_);
}

bool ReadOnlyValues::contains(Position value) const {
  const Opcode opcode = module_[value.instruction].opcode;
  return opcode == Opcode::kConstant ||
         (opcode == Opcode::kParameter && module_.parent(value.instruction) == module_.entry() &&
          !std::ranges::binary_search(aliased_, value));
}

BufferAccesses::BufferAccesses(const Analyses& analyses, const Places* places)
    : analyses_(analyses),
      places_(places),
      module_(analyses.module()),
      reached_(module_),
      read_only_(module_),
      sharing_(analyses.dataflow()) {}

void BufferAccesses::replay(Slot leader) {
  std::vector<Position> values =
      analyses_.dataflow().graph().positions(analyses_.alias_classes().values_with(leader));
  std::erase_if(values, [&](Position value) {
    return !reached_.runs(module_.parent(value.instruction)) ||
           !has_bytes(Part::at(module_, value).shape());
  });
  if (values.size() < 2) return;
  const bool is_writable = check_read_only(values);
  const size_t hazard_count = hazards_.size(), overwrite_count = overwrites_.size();
  accesses_.clear();
  for (uint32_t number = 0; number < values.size(); ++number) {
    const size_t first = accesses_.size();
    add_accesses(values[number]);
    for (size_t i = first; i < accesses_.size(); ++i) accesses_[i].value_number = number;
  }
  add_writes_of_callers();
  std::ranges::sort(accesses_);
  work_ += accesses_.size();

  State state;
  for (size_t i = 0; i < accesses_.size(); ++i) {
    const Access& access = accesses_[i];
    if (i > 0 && access.computation != accesses_[i - 1].computation) state = {};
    if (access.kind == Access::kRead || access.kind == Access::kKeep) {
      read(access, state);
    } else if (access.kind == Access::kWrite) {
      write(access, state);
    } else {
      hold(access, state);
    }
  }
  // Whatever else went wrong would follow from that, but a scheduler still wants the order.
  if (is_writable) return;
  hazards_.resize(hazard_count);
  if (places_ == nullptr) overwrites_.resize(overwrite_count);
}

bool BufferAccesses::check_read_only(const std::vector<Position>& values) {
  const auto fixed =
      std::ranges::find_if(values, [&](Position value) { return read_only_.contains(value); });
  if (fixed == values.end()) return true;
  // The most telling writer is one that uses the value, and those follow it in the text.
  const Position other = fixed + 1 != values.end() ? fixed[1] : values.front();
  const auto user = std::find_if(fixed + 1, values.end(), [&](Position value) {
    return module_[value.instruction].opcode != Opcode::kParameter;
  });
  hazards_.push_back(
      {Hazard::kReadOnly, *fixed, (user != values.end() ? *user : other).instruction});
  return false;
}

void BufferAccesses::add(Access::Kind kind, InstructionId id, Position value, Use use,
                         uint32_t node) {
  const uint64_t place = places_ != nullptr ? places_->get(id) : module_.order(id);
  if (places_ != nullptr && place == 0) return;
  // Parameters are there from the start, and results until the end, wherever they stand.
  const uint64_t order = kind == Access::kReceive ? 0 : kind == Access::kKeep ? UINT64_MAX : place;
  accesses_.push_back(
      {module_.order(module_.parent(id)), order, kind, use.index, node, place, 0, id, value});
}

void BufferAccesses::add_accesses(Position value) {
  const Opcode definer = module_[value.instruction].opcode;
  if (definer != Opcode::kParameter) {
    add(Access::kWrite, value.instruction,
        is_result_of_callee(module_, value) ? Position{} : value);
  }
  for (const Position position : positions_of_value(analyses_.dataflow(), value)) {
    const InstructionId id = position.instruction;
    const ComputationId parent = module_.parent(id);
    if (!reached_.runs(parent)) continue;
    const bool is_parameter = module_[id].opcode == Opcode::kParameter;
    if (is_parameter) add(Access::kReceive, id, value);
    if (is_result_of_callee(module_, position)) add(Access::kReturn, id, value);
    // A loop's body gets the state as its condition has left it.
    if (module_.is_root(id) || (is_parameter && is_loop_condition(module_, parent))) {
      add(Access::kKeep, module_[parent].root, value);
    }
    for (const Use use : readers_of(id)) add(Access::kRead, use.user, value, use, position.node);
  }
}

// A caller writes what its callees write, for as far out as the buffer can be seen.
void BufferAccesses::add_writes_of_callers() {
  absl::flat_hash_set<ComputationId> seeing, done;
  for (const Access& access : accesses_) seeing.insert(module_.parent(access.instruction));
  for (size_t i = 0; i < accesses_.size(); ++i) {
    const ComputationId callee = module_.parent(accesses_[i].instruction);
    if (accesses_[i].kind != Access::kWrite || !done.insert(callee).second) continue;
    for (const Use caller : module_.callers(callee)) {
      if (seeing.contains(module_.parent(caller.user))) add(Access::kWrite, caller.user, {});
    }
  }
}

// Remembered, since each element of a wide tuple asks again.
const std::vector<Use>& BufferAccesses::readers_of(InstructionId id) {
  const auto [entry, is_new] = readers_.try_emplace(id);
  if (!is_new) return entry->second;
  for (const Use use : module_.uses(id)) {
    if (!only_forwards(module_[use.user])) entry->second.push_back(use);
  }
  return entry->second;
}

void BufferAccesses::read(const Access& access, State& state) {
  if (access.value == state.value) return state.reads.push_back(access);
  const auto overwriter = state.overwriters.find(access.value);
  // Without one, the value arrived in a buffer that was taken, which has been reported.
  if (overwriter == state.overwriters.end()) return;
  const InstructionId writer = overwriter->second;
  // The end of an asynchronous update still names the operand that it has updated.
  if (module_[writer].opcode == Opcode::kAsyncStart &&
      continues_async(module_[access.instruction].opcode)) {
    return;
  }
  const bool could_go_first = access.kind == Access::kRead;
  hazards_.push_back({could_go_first ? Hazard::kUnordered : Hazard::kStillNeeded, access.value,
                      writer, access.instruction});
}

void BufferAccesses::write(const Access& access, State& state) {
  const InstructionId id = access.instruction;
  if (state.writer == id) {
    if (access.value.instruction) hold(access, state);
    return;
  }
  for (const Access& read : state.reads) {
    if (read.instruction != id) {
      overwrites_.push_back({{read.instruction, id}, state.value});
    } else if (access.value.instruction && !can_overwrite(read, access.value)) {
      hazards_.push_back({Hazard::kStillNeeded, state.value, id, id});
    }
  }
  if (state.reads.empty() && state.writer) {
    const Position lost = state.value.instruction ? state.value : Position{state.writer};
    overwrites_.push_back({{state.writer, id}, lost});
  }
  if (state.value.instruction) state.overwriters.try_emplace(state.value, id);
  state.value = access.value;
  state.writer = id;
  state.reads.clear();
}

void BufferAccesses::hold(const Access& access, State& state) {
  // A callee that writes nothing returns what it was given, which has been checked as a read.
  if (access.kind == Access::kReturn && state.writer != access.instruction) return;
  if (!state.value.instruction) {
    state.value = access.value;
  } else if (state.value != access.value) {
    hazards_.push_back({Hazard::kHeldTwice, access.value, access.instruction});
  }
}

// Whether an instruction can write `output` over an operand that it reads.
bool BufferAccesses::can_overwrite(const Access& read, Position output) {
  const InstructionId id = output.instruction;
  const auto [entry, is_new] = pairs_.try_emplace(id);
  if (is_new) entry->second = analyses_.in_place().pairs(id);
  const auto pair = std::ranges::lower_bound(entry->second, InPlacePair{output.node});
  if (pair != entry->second.end() && pair->output == output.node) {
    if (read.operand == pair->operand && read.node != pair->operand_node) return false;
    return !reads_what_it_overwrites(module_, id, *pair, read.operand);
  }
  const Position operand{module_[id].operands[read.operand], read.node};
  return std::ranges::binary_search(sharing_.reusing_outputs(operand, id), output.node);
}

}  // namespace hlod
