#include "invariants.h"

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "hlod/asynchronous.h"

namespace hlod::sdk {
namespace {

// Counting only some inputs understates them, which errs towards leaving things in the loop.
constexpr size_t kMostInputs = 16;

bool holds_only_arrays(Shape shape) {
  for (int64_t node = 0; node < shape.node_count(); ++node) {
    if (!shape.subshape(node).is_array() && !shape.subshape(node).is_tuple()) return false;
  }
  return true;
}

// A channel counts as a side effect, since another module may wait on it. In a partitioned module
// it only says that the partitions take part, and they all run this same loop.
bool is_spmd_collective(Instruction instruction) {
  constexpr std::array kSynchronous = {Opcode::kAllGather, Opcode::kAllReduce, Opcode::kAllToAll,
                                       Opcode::kCollectivePermute, Opcode::kReduceScatter};
  if (std::ranges::count(kSynchronous, instruction.opcode()) == 0) return false;
  const std::string partitions = Module::of(instruction).header_attribute("num_partitions");
  return !partitions.empty() && partitions != "1" &&
         instruction.text(Attr::kConstrainLayout) != "true" &&
         (instruction.callee_count() == 0 || !instruction.callee().has_side_effect());
}

// Empty if it may move.
std::string obstacle(Instruction instruction, bool always_runs) {
  if (!instruction.allows(Action::kHoist)) return instruction.obstacle(Action::kHoist);
  if (instruction.has_side_effect()) {
    if (!is_spmd_collective(instruction)) return "it has a side effect";
    if (!always_runs) return "it waits for other devices, and the loop may never run it";
  }
  if (instruction.has_control_edges()) return "a control edge holds it";
  if (instruction.is_marked_in_place() || instruction.shares_buffer() ||
      std::ranges::any_of(instruction.users(), &Instruction::is_marked_in_place)) {
    return "its buffer is shared in place";
  }
  const bool is_control_flow = instruction.is(Opcode::kWhile) || instruction.is(Opcode::kCall) ||
                               instruction.is(Opcode::kConditional);
  if (is_control_flow && Module::of(instruction).is_late()) {
    return "a copy of it would share the buffers of what it calls";
  }
  return {};
}

// These cost nothing to repeat, so they move only for the sake of a user.
bool is_free(Opcode opcode) {
  return opcode == Opcode::kConstant || opcode == Opcode::kTuple || opcode == Opcode::kBitcast ||
         opcode == Opcode::kGetTupleElement || opcode == Opcode::kReshape;
}

}  // namespace

// Looks through tuples, and through inner loops that pass the element on.
Instruction Invariants::origin(Instruction instruction) {
  while (instruction.is(Opcode::kGetTupleElement)) {
    const size_t index = instruction.tuple_index();
    Instruction source = instruction.operand(0);
    while (source.is(Opcode::kWhile) && index < passed_[source.while_body()].size() &&
           passed_[source.while_body()][index]) {
      source = source.operand(0);
    }
    if (!source.is(Opcode::kTuple) || source.operand(index).shape() != instruction.shape()) break;
    instruction = source.operand(index);
  }
  return instruction;
}

void Invariants::find_passed_elements(Computation body) {
  std::vector<bool> passed;
  if (body.root().is(Opcode::kTuple)) {
    for (const Instruction result : body.root().operands()) {
      const Instruction source = origin(result);
      passed.push_back(source.is(Opcode::kGetTupleElement) &&
                       source.operand(0).is(Opcode::kParameter) &&
                       source.tuple_index() == std::ssize(passed));
    }
  }
  passed_[body] = std::move(passed);
}

bool Invariants::may_not_end(Instruction instruction) {
  for (size_t i = 0; i < instruction.callee_count(); ++i) {
    if (may_not_end_[instruction.callee(i)]) return true;
  }
  return instruction.is(Opcode::kWhile) && instruction.trip_count() < 0;
}

void Invariants::note_loops_within(Computation computation) {
  may_not_end_[computation] =
      std::ranges::any_of(computation.instructions(),
                          [&](Instruction instruction) { return may_not_end(instruction); });
}

void Invariants::classify(Computation body, Instruction instruction, bool always_runs) {
  facts_[instruction] = {};
  const Instruction source = origin(instruction);
  if (source.is(Opcode::kGetTupleElement) && source.operand(0).is(Opcode::kParameter)) {
    if (passed_[body][source.tuple_index()] && holds_only_arrays(source.shape())) {
      facts_[instruction] = {
          .is_invariant = true, .state_index = source.tuple_index(), .inputs = {source}};
    }
    return;
  }
  if (instruction.is(Opcode::kParameter) || instruction.is_root()) return;
  std::vector<Instruction> inputs;
  if (instruction.is(Opcode::kConstant)) inputs.push_back(instruction);
  for (const Instruction operand : instruction.operands()) {
    if (!facts_[operand].is_invariant) return;
    for (const Instruction input : facts_[operand].inputs) {
      if (inputs.size() < kMostInputs && std::ranges::count(inputs, input) == 0) {
        inputs.push_back(input);
      }
    }
  }
  if (const std::string why = obstacle(instruction, always_runs); !why.empty()) {
    module_.remark_missed("hoist", instruction, why);
  } else if (!always_runs && may_not_end(instruction)) {
    module_.remark_missed("hoist", instruction, "it may never end, and the loop may never run it");
  } else if (holds_only_arrays(instruction.shape())) {
    facts_[instruction] = {.is_invariant = true, .inputs = std::move(inputs)};
  }
}

bool Invariants::is_worth_carrying(Instruction instruction) {
  if (is_free(instruction.opcode()) || is_in_flight(instruction.opcode())) return false;
  if (!instruction.allows(Action::kHoistAlone)) return false;
  // In a late module, a copy is there to be made anew in each iteration.
  if (instruction.is(Opcode::kCopy) && module_.is_late()) return false;
  int64_t input_bytes = 0;
  for (const Instruction input : facts_[instruction].inputs) {
    input_bytes = std::min(input_bytes + input.shape().byte_size(), int64_t{1} << 60);
  }
  const int64_t bytes = instruction.shape().byte_size();
  if (max_growth_ == std::numeric_limits<double>::infinity() ||
      static_cast<double>(bytes) <= max_growth_ * static_cast<double>(input_bytes)) {
    return true;
  }
  module_.remark_missed("hoist", instruction,
                        "its " + std::to_string(bytes) + " bytes come from " +
                            std::to_string(input_bytes) + ", which is more than max-growth allows");
  return false;
}

// Goes backwards, so that a large value between two small ones is hoisted with them, and only
// what the loop would have to carry is held to the limit on growth.
Hoisting Invariants::plan(Computation body, bool always_runs) {
  find_passed_elements(body);
  if (!body.root().is(Opcode::kTuple)) return {};
  std::vector<Instruction> instructions = body.instructions();
  for (const Instruction instruction : instructions) classify(body, instruction, always_runs);

  Hoisting hoisting;
  std::ranges::reverse(instructions);
  for (const Instruction instruction : instructions) {
    Facts& facts = facts_[instruction];
    const bool reads_state = facts.state_index >= 0;
    if (facts.is_invariant && facts.needed_inside && !reads_state &&
        is_worth_carrying(instruction)) {
      hoisting.live_ins.push_back(instruction);
      facts.needed_inside = false;
      facts.needed_outside = true;
    }
    if (facts.needed_outside) hoisting.computed_outside.push_back(instruction);
    const bool stays = !facts.is_invariant || facts.needed_inside;
    const bool leaves = facts.needed_outside && !reads_state;
    for (const Instruction operand : instruction.operands()) {
      facts_[operand].needed_inside |= stays;
      facts_[operand].needed_outside |= leaves;
    }
  }
  std::ranges::reverse(hoisting.computed_outside);
  std::ranges::reverse(hoisting.live_ins);
  return hoisting;
}

}  // namespace hlod::sdk
