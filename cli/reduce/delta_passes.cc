#include "cli/reduce/delta_passes.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "cli/reduce/surgery.h"
#include "ir/core/attribute_views.h"
#include "ir/eval/validation/shrinking.h"
#include "support/reversed.h"

namespace hlod::reduce {
namespace {

bool is_in_entry(const Module& module, InstructionId id) {
  return module.parent(id) == module.entry();
}

bool is_entry_root(const Module& module, InstructionId id) {
  return id == module[module.entry()].root;
}

bool is_unused(const Module& module, InstructionId id) {
  return module.uses(id).empty() && !module.is_root(id);
}

// A callee's parameters change only together with its callers.
bool is_removable(const Module& module, InstructionId id) {
  return is_unused(module, id) &&
         (module[id].opcode != Opcode::kParameter || is_in_entry(module, id));
}

int64_t once_for_the_module(const Module& module, InstructionId id) {
  return is_entry_root(module, id) ? 1 : 0;
}

void remove_unused(Module& module, Place place) { erase(module, place.instruction); }

void remove_uncalled(Module& module, Place place) {
  module.remove(module.parent(place.instruction));
}

void make_entry(Module& module, Place place) { module.set_entry(module.parent(place.instruction)); }

// Of several at once, the first in the text stays, so that halving the places bisects the module.
void make_root(Module& module, Place place) { module.set_root(module.entry(), place.instruction); }

void drop_output(Module& module, Place place) {
  erase_operand(module, place.instruction, place.choice);
  erase_element(module, place.instruction, place.choice);
}

void replace_by_parameter(Module& module, Place place) {
  const Instruction& old = module[place.instruction];
  const auto number = static_cast<int32_t>(module.parameters(module.entry()).size());
  module.set_control_predecessors(place.instruction, {});
  module.update(place.instruction, {.name = old.name,
                                    .opcode = Opcode::kParameter,
                                    .shape = old.shape,
                                    .parameter_number = number});
}

void replace_by_constant(Module& module, Place place) {
  const InstructionId id = place.instruction;
  if (const InstructionId zero = zeros(module, id, module[id].shape))
    replace_uses(module, id, zero);
}

void replace_by_operand(Module& module, Place place) {
  const InstructionId id = place.instruction;
  InstructionId operand = module[id].operands[place.choice];
  if (module[id].opcode == Opcode::kGetTupleElement && module[operand].opcode == Opcode::kTuple) {
    operand = module[operand].operands[module[id].attributes.integer(Attr::kIndex)];
  }
  if (module[operand].shape == module[id].shape) replace_uses(module, id, operand);
}

void return_parameter(Module& module, Place place) {
  const InstructionId parameter = module.parameter(module.parent(place.instruction), place.choice);
  if (module[parameter].shape == module[place.instruction].shape) {
    module.set_root(module.parent(parameter), parameter);
  }
}

int64_t inlinable_callees(const Module& module, InstructionId id) {
  const Opcode opcode = module[id].opcode;
  if (opcode == Opcode::kConditional) return std::ssize(module[id].callees);
  return opcode == Opcode::kCall || opcode == Opcode::kFusion || opcode == Opcode::kWhile ? 1 : 0;
}

// A loop becomes one iteration, and a conditional one branch.
void inline_callee(Module& module, Place place) {
  const InstructionId id = place.instruction;
  if (is_unused(module, id)) return;
  std::span<const InstructionId> arguments = module[id].operands;
  if (module[id].opcode == Opcode::kConditional) arguments = arguments.subspan(place.choice + 1, 1);
  replace_uses(module, id, inline_body(module, module[id].callees[place.choice], arguments, id));
}

void drop_branch(Module& module, Place place) {
  Instruction conditional = module[place.instruction];
  if (conditional.callees.size() == 1) return;
  ComputationId* const branch = conditional.callees.begin() + place.choice;
  conditional.callees.erase(branch, branch + 1);
  module.update(place.instruction, std::move(conditional));
  erase_operand(module, place.instruction, place.choice + 1);
}

int64_t optional_operands(const Module& module, InstructionId id) {
  constexpr std::array kOpcodes = {Opcode::kCall, Opcode::kFusion, Opcode::kCustomCall,
                                   Opcode::kAfterAll, Opcode::kTuple};
  const bool may_drop = std::ranges::count(kOpcodes, module[id].opcode) > 0;
  return may_drop && !(module[id].opcode == Opcode::kTuple && module.is_root(id))
             ? std::ssize(module[id].operands)
             : 0;
}

void drop_operand(Module& module, Place place) {
  const auto [id, index] = place;
  if (module[id].opcode == Opcode::kTuple) {
    if (is_element_read(module, id, index)) return;
    erase_element(module, id, index);
  } else if (module[id].opcode == Opcode::kCall || module[id].opcode == Opcode::kFusion) {
    const ComputationId callee = module[id].callees[0];
    const InstructionId parameter = module.parameter(callee, index);
    if (module.callers(callee).size() > 1 || !is_unused(module, parameter)) return;
    erase(module, parameter);
    renumber_parameters(module, callee);
  }
  erase_operand(module, id, index);
}

// Only for a loop whose state is built and taken apart in plain sight.
int64_t loop_state_size(const Module& module, InstructionId id) {
  const Instruction& loop = module[id];
  if (loop.opcode != Opcode::kWhile) return 0;
  const auto is_open = [&](InstructionId state) {
    return module[state].opcode == Opcode::kTuple || module[state].opcode == Opcode::kParameter;
  };
  const bool is_plain = is_open(loop.operands[0]) && module.uses(loop.operands[0]).size() == 1 &&
                        is_open(module[loop.while_body()].root) &&
                        module.callers(loop.while_body()).size() == 1 &&
                        module.callers(loop.while_condition()).size() == 1;
  return is_plain ? loop.shape.tuple_size() : 0;
}

// Whatever still reads the element gets zeros.
void drop_loop_state(Module& module, Place place) {
  const auto [loop, index] = place;
  const ComputationId body = module[loop].while_body();
  const std::array readers = {loop, module.parameter(body, 0),
                              module.parameter(module[loop].while_condition(), 0)};
  for (const InstructionId state : readers) {
    const auto uses = module.uses(state);
    for (const Use use : std::vector<Use>(uses.begin(), uses.end())) {
      if (module[use.user].opcode != Opcode::kGetTupleElement ||
          module[use.user].attributes.integer(Attr::kIndex) != index) {
        continue;
      }
      replace_by_constant(module, {use.user});
      if (is_unused(module, use.user)) erase(module, use.user);
    }
    if (is_element_read(module, state, index)) return;
  }
  for (const InstructionId state : readers) erase_element(module, state, index);
  for (const InstructionId state : {module[loop].operands[0], module[body].root}) {
    if (module[state].opcode == Opcode::kTuple) erase_operand(module, state, index);
    if (state != module.parameter(body, 0)) erase_element(module, state, index);
  }
}

void scale_down(Module& module, Place /*place*/) {
  eval::shrink(module, module.entry(), module.entry());
}

Shape resized(const Shape& shape, int64_t from, int64_t to) {
  if (shape.is_tuple()) {
    std::vector<Shape> elements;
    for (const Shape& element : shape.elements()) elements.push_back(resized(element, from, to));
    return Shape::tuple(std::move(elements));
  }
  Ints sizes = shape.dimensions();
  std::ranges::replace(sizes, from, to);
  if (sizes == shape.dimensions()) return shape;
  return Shape::array(shape.type(), std::move(sizes), shape.layout(), shape.dynamic_mask());
}

// Every dimension of that size in the module becomes 1, or half as large.
void shrink_dimension(Module& module, Place place) {
  const int64_t from = module[place.instruction].shape.dimension(place.choice / 2);
  const int64_t to = place.choice % 2 == 0 ? 1 : from / 2;
  if (from <= 1) return;
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      Instruction instruction = module[id];
      instruction.shape = resized(instruction.shape, from, to);
      if (instruction.shape == module[id].shape) continue;
      if (instruction.literal) instruction.literal = Shared(Literal(instruction.shape));
      if (Ints sizes = instruction.attributes.ints(Attr::kDynamicSliceSizes); !sizes.empty()) {
        std::ranges::replace(sizes, from, to);
        instruction.attributes.set(list_attribute(Attr::kDynamicSliceSizes, std::move(sizes)));
      }
      module.update(id, std::move(instruction));
    }
  }
}

bool is_required(const Instruction& instruction, Attr key) {
  return std::ranges::any_of(info(instruction.opcode).attributes, [&](const AttributeRule& rule) {
    return rule.key == key && rule.required;
  });
}

void strip_metadata(Module& module, Place place) {
  Instruction instruction = module[place.instruction];
  instruction.attributes.erase(Attr::kMetadata);
  module.update(place.instruction, std::move(instruction));
}

void strip_attribute(Module& module, Place place) {
  Instruction instruction = module[place.instruction];
  if (place.choice >= std::ranges::distance(instruction.attributes)) return;
  const Attr key = instruction.attributes.begin()[place.choice].key();
  if (is_required(instruction, key) || key == Attr::kOpaqueOpcode) return;
  instruction.attributes.erase(key);
  module.update(place.instruction, std::move(instruction));
}

void strip_control_edges(Module& module, Place place) {
  module.set_control_predecessors(place.instruction, {});
}

// The choices are the stack frames, the schedule, the aliases, and each other field.
void strip_header(Module& module, Place place) {
  ModuleHeader header = module.header();
  if (place.choice == 0) module.set_stack_frames(StackFrameTables{});
  if (place.choice == 1) header.is_scheduled = false;
  if (place.choice == 2) header.input_output_aliases.clear(), header.buffer_donors.clear();
  if (place.choice > 2) {
    header.other_attributes.erase(header.other_attributes.begin() + place.choice - 3);
  }
  module.set_header(std::move(header));
}

using Id = InstructionId;
int64_t one_if(bool condition) { return condition ? 1 : 0; }

constexpr DeltaPass kPasses[] = {
    {"remove unused computations",
     [](const Module& m, Id id) {
       return one_if(m.is_root(id) && !is_in_entry(m, id) && m.callers(m.parent(id)).empty());
     },
     remove_uncalled},
    {"remove unused instructions",
     [](const Module& m, Id id) { return one_if(is_removable(m, id)); }, remove_unused},
    {"re-root", [](const Module& m, Id id) { return one_if(is_in_entry(m, id) && !m.is_root(id)); },
     make_root},
    {"make a callee the entry",
     [](const Module& m, Id id) {
       return one_if(m.is_root(id) && !is_in_entry(m, id) && !m[m.parent(id)].is_implicit);
     },
     make_entry, /*is_one_at_a_time=*/true},
    {"drop outputs",
     [](const Module& m, Id id) {
       return is_entry_root(m, id) && m[id].opcode == Opcode::kTuple ? m[id].shape.tuple_size() : 0;
     },
     drop_output},
    {"replace by parameters",
     [](const Module& m, Id id) { return one_if(is_in_entry(m, id) && !m[id].operands.empty()); },
     replace_by_parameter},
    {"inline callees", inlinable_callees, inline_callee},
    {"return a parameter",
     [](const Module& m, Id id) -> int64_t {
       return m.is_root(id) && !is_in_entry(m, id) ? std::ssize(m.parameters(m.parent(id))) : 0;
     },
     return_parameter},
    {"drop branches",
     [](const Module& m, Id id) {
       return m[id].opcode == Opcode::kConditional ? std::ssize(m[id].callees) : 0;
     },
     drop_branch},
    {"replace by constants",
     [](const Module& m, Id id) {
       return one_if(m[id].shape.is_array() && (!m[id].operands.empty() || m[id].literal));
     },
     replace_by_constant},
    {"replace by operands",
     [](const Module& m, Id id) { return std::min<int64_t>(std::ssize(m[id].operands), 3); },
     replace_by_operand},
    {"drop loop state", loop_state_size, drop_loop_state},
    {"drop operands", optional_operands, drop_operand},
    {"strip metadata",
     [](const Module& m, Id id) { return one_if(m[id].attributes.has(Attr::kMetadata)); },
     strip_metadata},
    {"strip attributes",
     [](const Module& m, Id id) -> int64_t { return std::ranges::distance(m[id].attributes); },
     strip_attribute},
    {"strip control edges",
     [](const Module& m, Id id) { return one_if(!m.control_predecessors(id).empty()); },
     strip_control_edges},
    {"strip the header",
     [](const Module& m, Id id) {
       return once_for_the_module(m, id) * (3 + std::ssize(m.header().other_attributes));
     },
     strip_header},
    {"scale down", once_for_the_module, scale_down},
    {"shrink dimensions", [](const Module& m, Id id) { return 2 * m[id].shape.rank(); },
     shrink_dimension, /*is_one_at_a_time=*/true},
};

// What was unused before may be what the test is after, and goes only by a pass of its own.
struct Unused {
  explicit Unused(const Module& module) {
    for (const ComputationId computation : module.computations()) {
      if (module.callers(computation).empty() && computation != module.entry()) {
        computations.insert(computation);
      }
      for (const InstructionId id : module.instructions(computation)) {
        if (is_unused(module, id)) instructions.insert(id);
      }
    }
  }

  IdSet<InstructionId> instructions;
  IdSet<ComputationId> computations;
};

void remove_newly_unused(Module& module, const Unused& spared) {
  for (ComputationId next = module.last_computation(); next;) {
    const ComputationId computation = std::exchange(next, module.previous(next));
    if (module.callers(computation).empty() && computation != module.entry() &&
        !spared.computations.contains(computation)) {
      module.remove(computation);
      continue;
    }
    for (InstructionId earlier = module.last(computation); earlier;) {
      const InstructionId id = std::exchange(earlier, module.previous(earlier));
      if (is_removable(module, id) && !spared.instructions.contains(id)) erase(module, id);
    }
  }
}

Signature entry_signature(const Module& module) {
  Signature signature{.result = module[module[module.entry()].root].shape};
  for (const InstructionId id : module.parameters(module.entry())) {
    signature.parameters.push_back(module[id].shape);
  }
  return signature;
}

// Aliases and propagation flags are lists over the parameters and the outputs.
void forget_interface(Module& module) {
  ModuleHeader header = module.header();
  header.entry_layout.reset();
  header.input_output_aliases.clear();
  header.buffer_donors.clear();
  std::erase_if(header.other_attributes,
                [](const auto& field) { return field.first.starts_with("allow_spmd_sharding"); });
  module.set_header(std::move(header));
}

}  // namespace

std::span<const DeltaPass> delta_passes() { return kPasses; }

std::vector<Place> places_for(const DeltaPass& pass, const Module& module) {
  std::vector<Place> places;
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      const int64_t count = pass.choices(module, id);
      for (int64_t choice = 0; choice < count; ++choice) places.push_back({id, choice});
    }
  }
  return places;
}

void apply(const DeltaPass& pass, std::span<const Place> places, Module& module) {
  const Unused spared(module);
  const Signature signature = entry_signature(module);
  for (const Place place : reversed(places)) {
    if (module.contains(place.instruction)) pass.apply(module, place);
  }
  remove_newly_unused(module, spared);
  renumber_parameters(module, module.entry());
  if (entry_signature(module) != signature) forget_interface(module);
}

}  // namespace hlod::reduce
