// The ABI's functions that change the module.
#include <absl/strings/str_cat.h>

#include "ir/syntax/cursor.h"
#include "ir/verify/shape_inference.h"
#include "plugins/host/api/attribute_values.h"
#include "plugins/host/api/binding.h"
#include "plugins/host/api/growable.h"
#include "plugins/host/api/inlining.h"
#include "plugins/host/api/ir_invariants.h"

namespace hlod {
namespace {

using Before = OrNone<InstructionId>;

int32_t checked_parameter_number(int64_t number) {
  if (number >= 0 && number <= INT32_MAX) return static_cast<int32_t>(number);
  throw Error(absl::StrCat("gave a parameter the number ", number));
}

std::string_view checked_stem(std::string_view stem) {
  if (is_name(stem)) return stem;
  throw Error("chose the name '" + std::string(stem) + "', which HLO does not allow");
}

void set_attribute(const Run& run, Instruction& instruction, const hlod_attribute& raw) {
  const Attr key = run.library.attribute_keys()[raw.key];
  check_attribute_allowed(instruction.opcode, key);
  instruction.attributes.set(attribute_from(key, raw));
}

void set_shape(Instruction& instruction, const Shape& shape) {
  instruction.shape = shape;
  if (instruction.literal && !equal_ignoring_layout(instruction.literal->shape(), shape)) {
    throw Error("gave the shape " + shape.text() + " to a constant of " +
                instruction.literal->shape().text());
  }
}

// All but its shape.
Instruction assemble(Run& run, const hlod_new_instruction& parts) {
  Instruction instruction{.opcode = run.library.opcodes()[parts.opcode]};
  for (const uint64_t handle : std::span(parts.operands.data, parts.operands.size)) {
    instruction.operands.push_back(run.handles.instruction(handle));
  }
  for (const uint64_t handle : std::span(parts.callees.data, parts.callees.size)) {
    instruction.callees.push_back(run.handles.computation(handle));
  }
  // A builder may outlive the instruction that it started from.
  if (parts.origin && run.module.contains(run.handles.instruction_ever(parts.origin))) {
    const Attributes& lent = run.module[run.handles.instruction(parts.origin)].attributes;
    if (const Attribute* metadata = lent.find(Attr::kMetadata))
      instruction.attributes.set(*metadata);
  }
  for (const hlod_attribute& raw : std::span(parts.attributes, parts.attribute_count)) {
    set_attribute(run, instruction, raw);
  }
  if (instruction.opcode == Opcode::kConstant)
    instruction.literal = run.handles.literal(parts.literal);
  if (instruction.opcode == Opcode::kParameter) {
    instruction.parameter_number = checked_parameter_number(parts.parameter_number);
  }
  check_form(instruction);
  return instruction;
}

// None, with the reason in `last_refusal`, if the parts give no shape.
std::optional<Shape> inferred_shape(Run& run, const Instruction& instruction) {
  if (instruction.literal) return instruction.literal->shape();
  try {
    std::optional<Shape> shape = infer_shape(run.module, instruction);
    if (!shape) run.last_refusal = "its shape cannot be inferred and has to be given";
    return shape;
  } catch (const Error& contradiction) {
    run.last_refusal = contradiction.what();
    return std::nullopt;
  }
}

void bind_makers(hlod_api& api) {
  bind(api.infer_shape, [](Run& run, const hlod_new_instruction* parts) {
    return inferred_shape(run, assemble(run, read_growable(parts, "hlod_new_instruction")));
  });
  bind(api.create,
       [](Run& run, ComputationId where, Before before, const hlod_new_instruction* raw) {
         const hlod_new_instruction parts = read_growable(raw, "hlod_new_instruction");
         Instruction instruction = assemble(run, parts);
         const std::optional<Shape> shape =
             parts.shape ? run.handles.shape(parts.shape) : inferred_shape(run, instruction);
         if (!shape) {
           throw Error("made an invalid '" + std::string(name_of(instruction.opcode)) +
                       "': " + run.last_refusal);
         }
         set_shape(instruction, *shape);
         return run.rewriter.add(where, std::move(instruction), before);
       });
  bind(api.clone, [](Run& run, ComputationId where, Before before, InstructionId original,
                     const std::vector<InstructionId>& operands, uint64_t shape) {
    Instruction copy = run.module[original];
    copy.operands.assign(operands.begin(), operands.end());
    if (shape) set_shape(copy, run.handles.shape(shape));
    const InstructionId id = run.rewriter.add(where, std::move(copy), before);
    if (BufferGuard* guard = run.rewriter.guard()) guard->note_clone(id, original, before);
    return id;
  });
  bind(api.create_computation, [](Run& run, std::string_view stem, OrNone<ComputationId> before) {
    return run.rewriter.add_computation(checked_stem(stem), before);
  });
  bind(api.clone_computation, [](Run& run, ComputationId id) { return run.rewriter.clone(id); });
}

void bind_setters(hlod_api& api) {
  bind(api.set_operands, [](Run& run, InstructionId id, const std::vector<InstructionId>& all) {
    run.rewriter.update(id, [&](Instruction& i) { i.operands.assign(all.begin(), all.end()); });
  });
  bind(api.set_shape, [](Run& run, InstructionId id, const Shape& shape) {
    run.rewriter.update(id, [&](Instruction& i) { set_shape(i, shape); });
  });
  bind(api.set_name, [](Run& run, InstructionId id, std::string_view stem) {
    if (run.module[id].name == stem) return;
    run.rewriter.update(
        id, [&](Instruction& i) { i.name = run.module.unused_name(checked_stem(stem)); });
  });
  bind(api.set_attribute, [](Run& run, InstructionId id, const hlod_attribute* attribute) {
    run.rewriter.update(id, [&](Instruction& i) { set_attribute(run, i, *attribute); });
  });
  bind(api.remove_attribute, [](Run& run, InstructionId id, std::optional<Attr> key) {
    if (key) run.rewriter.update(id, [&](Instruction& i) { i.attributes.erase(*key); });
  });
  bind(api.set_marked_in_place, [](Run& run, InstructionId id, bool marked) {
    run.rewriter.update(id, [&](Instruction& i) { set_marked_in_place(i.attributes, marked); });
  });
  bind(api.inherit_from_call, [](Run& run, InstructionId id, InstructionId call) {
    Instruction changed = run.module[id];
    const bool is_inlined = run.module.parent(id) == run.module.parent(call);
    (is_inlined ? inherit_from_call : inherit_metadata)(changed, run.module[call]);
    if (changed.attributes == run.module[id].attributes) return;
    run.rewriter.update(id, [&](Instruction& i) { i.attributes = changed.attributes; });
  });
  bind(api.set_callee, [](Run& run, InstructionId id, int64_t index, ComputationId callee) {
    check_index(index, std::ssize(run.module[id].callees), "callee");
    run.rewriter.update(id, [&](Instruction& i) { i.callees[index] = callee; });
  });
  bind(api.set_parameter_number, [](Run& run, InstructionId id, int64_t number) {
    if (run.module[id].opcode != Opcode::kParameter) {
      throw Error("numbered " + quoted_name(run.module, id) + ", which is not a parameter");
    }
    run.rewriter.update(
        id, [&](Instruction& i) { i.parameter_number = checked_parameter_number(number); });
  });
}

void bind_rewiring(hlod_api& api) {
  bind(api.replace, [](Run& run, InstructionId old, InstructionId replacement) {
    const int64_t refusals = run.rewriter.refusals();
    const bool replaced = run.rewriter.replace(old, replacement);
    if (run.rewriter.refusals() > refusals && run.call.wants_remarks) {
      run.outcome.remarks.push_back(
          {.pass = run.pass.name,
           .rule = "replace",
           .computation = run.module[run.module.parent(old)].name,
           .instruction = run.module[old].name.str(),
           .message = "the module is late, and the replacement might make it unsafe",
           .applied = false});
    }
    return replaced;
  });
  bind(api.replace_uses, [](Run& run, InstructionId old, InstructionId replacement) {
    run.rewriter.replace_uses(old, replacement);
  });
  bind(api.set_operand, [](Run& run, InstructionId id, size_t i, InstructionId operand) {
    run.rewriter.set_operand(id, i, operand);
  });
  bind(api.add_control_edge, [](Run& run, InstructionId from, InstructionId to) {
    run.rewriter.add_control_edge(from, to);
  });
  bind(api.remove_control_edge, [](Run& run, InstructionId from, InstructionId to) {
    run.rewriter.remove_control_edge(from, to);
  });
  bind(api.move, [](Run& run, InstructionId id, Before before) { run.rewriter.move(id, before); });
  bind(api.remove, [](Run& run, InstructionId id) { run.rewriter.remove(id); });
  bind(api.remove_if_dead,
       [](Run& run, InstructionId id) { return run.rewriter.remove_if_dead(id); });
  bind(api.set_root,
       [](Run& run, ComputationId id, InstructionId root) { run.rewriter.set_root(id, root); });
  bind(api.remove_computation, [](Run& run, ComputationId id) { run.rewriter.remove(id); });
}

}  // namespace

void bind_edit_functions(hlod_api& api) {
  bind_makers(api);
  bind_setters(api);
  bind_rewiring(api);
}

}  // namespace hlod
