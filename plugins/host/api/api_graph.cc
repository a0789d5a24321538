// The ABI's functions that read computations and instructions.
#include "ir/syntax/printer.h"
#include "plugins/host/api/binding.h"
#include "plugins/host/api/equivalence.h"
#include "plugins/host/api/ordering.h"

namespace hlod {
namespace {

std::vector<InstructionId> users_in(const Module& module, std::span<const Use> uses) {
  std::vector<InstructionId> users(uses.size());
  std::ranges::transform(uses, users.begin(), &Use::user);
  return in_text_order(module, std::move(users));
}

std::vector<InstructionId> sorted(const Module& module, std::span<const InstructionId> ids) {
  return in_text_order(module, std::vector(ids.begin(), ids.end()));
}

// An attribute that hlod does not know holds its own key.
std::pair<std::string_view, std::string_view> key_and_value(const Attribute& attribute) {
  const std::string_view text = attribute.text();
  if (attribute.key() != Attr::kUnknown) return {name_of(attribute.key()), text};
  const size_t equals = std::min(text.find('='), text.size());
  return {text.substr(0, equals), text.substr(std::min(equals + 1, text.size()))};
}

void bind_computations(hlod_api& api) {
  bind(api.entry, [](Run& run) { return run.module.entry(); });
  bind(api.computations, [](Run& run) { return run.module.computations(); });
  bind(api.find_computation,
       [](Run& run, std::string_view name) { return run.module.find_computation(name); });
  bind(api.computation_exists, [](Run& run, uint64_t handle) {
    return handle != 0 && run.module.contains(run.handles.computation_ever(handle));
  });
  bind(api.computation_name,
       [](Run& run, ComputationId id) -> std::string_view { return run.module[id].name; });
  bind(api.execution_thread, [](Run& run, ComputationId id) -> std::string_view {
    return run.module[id].execution_thread;
  });
  bind(api.is_implicit, [](Run& run, ComputationId id) { return run.module[id].is_implicit; });
  bind(api.computation_has_side_effect,
       [](Run& run, ComputationId id) { return run.rewriter.effects().of(id); });
  bind(api.computation_precedes, [](Run& run, ComputationId a, ComputationId b) {
    return run.module.order(a) < run.module.order(b);
  });
  bind(api.root, [](Run& run, ComputationId id) { return run.module[id].root; });
  bind(api.instruction_count, [](Run& run, ComputationId id) { return run.module.size(id); });
  bind(api.instructions, [](Run& run, ComputationId id) { return run.module.instructions(id); });
  bind(api.first_instruction, [](Run& run, ComputationId id) { return run.module.first(id); });
  bind(api.parameter_count,
       [](Run& run, ComputationId id) { return run.module.parameters(id).size(); });
  bind(api.parameter,
       [](Run& run, ComputationId id, int64_t number) { return run.module.parameter(id, number); });
  bind(api.call_count, [](Run& run, ComputationId id) { return run.module.callers(id).size(); });
  bind(api.callers,
       [](Run& run, ComputationId id) { return users_in(run.module, run.module.callers(id)); });
  bind(api.find_instruction,
       [](Run& run, ComputationId id, std::string_view name) { return run.module.find(id, name); });
}

void bind_operations(hlod_api& api) {
  bind(api.exists, [](Run& run, uint64_t handle) {
    return handle != 0 && run.module.contains(run.handles.instruction_ever(handle));
  });
  bind(api.name, [](Run&, const Instruction& i) -> std::string_view { return i.name; });
  bind(api.text, [](Run& run, InstructionId id) { return print_instruction(run.module, id); });
  bind(api.opcode,
       [](Run& run, const Instruction& i) { return run.library.opcodes().word_for(i.opcode); });
  bind(api.opcode_name, [](Run&, const Instruction& i) {
    return i.opcode == Opcode::kOpaque ? i.attributes.text(Attr::kOpaqueOpcode) : name_of(i.opcode);
  });
  bind(api.is_opaque, [](Run&, const Instruction& i) { return i.opcode == Opcode::kOpaque; });
  bind(api.is_elementwise,
       [](Run&, const Instruction& i) { return info(i.opcode).is(OpcodeInfo::kElementwise); });
  bind(api.is_commutative,
       [](Run&, const Instruction& i) { return info(i.opcode).is(OpcodeInfo::kCommutative); });
  bind(api.is_collective,
       [](Run&, const Instruction& i) { return info(i.opcode).is(OpcodeInfo::kCollective); });
  bind(api.has_side_effect,
       [](Run& run, const Instruction& i) { return run.rewriter.effects().of(i); });
  bind(api.shape, [](Run&, const Instruction& i) -> const Shape& { return i.shape; });
  bind(api.parameter_number, [](Run&, const Instruction& i) { return i.parameter_number; });
  bind(api.literal, [](Run&, const Instruction& i) { return i.literal; });
  bind(api.splat, [](Run& run, InstructionId id) {
    // Bounded, so that asking along a chain of broadcasts is not quadratic.
    for (int depth = 0; depth < 8 && run.module[id].opcode == Opcode::kBroadcast; ++depth) {
      id = run.module[id].operands[0];
    }
    return splat_of(run, run.module[id].literal);
  });
  bind(api.same_operation,
       [](Run& run, InstructionId a, InstructionId b) { return same_operation(run.module, a, b); });
  bind(api.operation_hash, [](Run& run, InstructionId id) { return run.hashes.of(id); });
}

void bind_places(hlod_api& api) {
  bind(api.parent, [](Run& run, InstructionId id) { return run.module.parent(id); });
  bind(api.is_root, [](Run& run, InstructionId id) { return run.module.is_root(id); });
  bind(api.next, [](Run& run, InstructionId id) { return run.module.next(id); });
  bind(api.previous, [](Run& run, InstructionId id) { return run.module.previous(id); });
  bind(api.precedes,
       [](Run& run, InstructionId a, InstructionId b) { return run.module.precedes(a, b); });
}

void bind_edges(hlod_api& api) {
  bind(api.operand_count, [](Run&, const Instruction& i) { return i.operands.size(); });
  bind(api.operand, [](Run& run, InstructionId id, size_t i) {
    const auto& operands = run.module[id].operands;
    if (i >= operands.size()) check_operand_number(run.module, id, i);
    return operands[i];
  });
  bind(api.operands, [](Run&, const Instruction& i) { return std::span(i.operands); });
  bind(api.use_count, [](Run& run, InstructionId id) { return run.module.uses(id).size(); });
  bind(api.uses, [](Run& run, InstructionId id) {
    std::vector<ValueUse> uses;
    for (const Use& use : run.module.uses(id)) uses.push_back({use.user, use.index});
    std::ranges::sort(uses, {}, [&](const ValueUse& use) {
      return std::pair(run.module.order(use.user), use.operand);
    });
    return uses;
  });
  bind(api.users,
       [](Run& run, InstructionId id) { return users_in(run.module, run.module.uses(id)); });
  bind(api.only_user, [](Run& run, InstructionId id) {
    const std::span<const Use> uses = run.module.uses(id);
    const auto is_first = [&](const Use& use) { return use.user == uses[0].user; };
    return !uses.empty() && std::ranges::all_of(uses, is_first) ? uses[0].user : InstructionId{};
  });
  bind(api.has_control_edges, [](Run& run, InstructionId id) {
    return !run.module.control_predecessors(id).empty() ||
           !run.module.control_successors(id).empty();
  });
  bind(api.control_predecessors, [](Run& run, InstructionId id) {
    return sorted(run.module, run.module.control_predecessors(id));
  });
  bind(api.control_successors, [](Run& run, InstructionId id) {
    return sorted(run.module, run.module.control_successors(id));
  });
  bind(api.callee_count, [](Run&, const Instruction& i) { return i.callees.size(); });
  bind(api.callee, [](Run&, const Instruction& caller, int64_t i) {
    check_index(i, std::ssize(caller.callees), "callee");
    return caller.callees[i];
  });
}

void bind_attributes(hlod_api& api) {
  bind(api.attribute_text, [](Run&, const Instruction& i, std::optional<Attr> key) {
    return key ? i.attributes.text(*key) : std::string_view();
  });
  bind(api.attribute_ints, [](Run&, const Instruction& i, std::optional<Attr> key) {
    return key ? IntSpan(i.attributes.ints(*key)) : IntSpan();
  });
  bind(api.attribute_field,
       [](Run&, const Instruction& i, std::optional<Attr> key, std::string_view field) {
         return key ? field_of(i.attributes, *key, field) : std::nullopt;
       });
  bind(api.attribute_at,
       [](Run& run, const Instruction& instruction, size_t i, hlod_text* key, hlod_text* value) {
         for (const Attribute& attribute : instruction.attributes) {
           if (attribute.key() == Attr::kOpaqueOpcode || i-- > 0) continue;
           const auto [key_text, value_text] = key_and_value(attribute);
           *key = binding::encode(run, key_text);
           *value = binding::encode(run, value_text);
           return true;
         }
         return false;
       });
  bind(api.is_marked_in_place,
       [](Run&, const Instruction& i) { return is_marked_in_place(i.attributes); });
}

}  // namespace

void bind_graph_functions(hlod_api& api) {
  bind_computations(api);
  bind_operations(api);
  bind_places(api);
  bind_edges(api);
  bind_attributes(api);
}

}  // namespace hlod
