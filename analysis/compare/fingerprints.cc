#include "analysis/compare/fingerprints.h"

#include <functional>
#include <string>

#include "analysis/compare/aspects.h"
#include "ir/core/source_location.h"

namespace hlod {

// Sums stand where order does not matter. Callees come first in a module, and operands in a
// computation, so one sweep each way is enough.
Fingerprints::Fingerprints(const Module& module)
    : module_(module),
      instructions_(module.instruction_capacity()),
      computations_(module.computation_capacity()) {
  std::vector<uint64_t> two_uses_away(module.instruction_capacity());
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) hash_inputs(id);
    for (InstructionId id = module.last(computation); id; id = module.previous(id)) {
      hash_outputs(id, two_uses_away);
      computations_[computation.index] += (*this)[id].context;
    }
  }
}

void Fingerprints::hash_inputs(InstructionId id) {
  const Instruction& instruction = module_[id];
  Fingerprint& own = instructions_[id.index];
  own.operation = own.label = label_of(instruction);
  for (const ComputationId callee : instruction.callees) {
    own.operation = mix(own.operation, (*this)[callee]);
  }
  own.inputs = mix(own.operation, instruction.parameter_number);
  for (const InstructionId operand : instruction.operands) {
    own.inputs = mix(own.inputs, (*this)[operand].inputs);
  }
  for (const InstructionId predecessor : module_.control_predecessors(id)) {
    own.inputs += mix((*this)[predecessor].inputs, 0);
  }
  if (const std::string name = op_name(instruction); !name.empty()) {
    own.op_name = std::hash<std::string>()(name);
  }
}

void Fingerprints::hash_outputs(InstructionId id, std::vector<uint64_t>& two_uses_away) {
  Fingerprint& own = instructions_[id.index];
  own.outputs = mix(own.operation, module_.is_root(id));
  own.context = mix(own.inputs, module_.is_root(id));
  own.users = own.near_users = two_uses_away[id.index] = own.label;
  for (const Use use : module_.uses(id)) {
    const Fingerprint& user = (*this)[use.user];
    own.outputs += mix(user.outputs, use.index);
    own.context += mix(user.context, use.index);
    own.users += mix(user.label, use.index);
    two_uses_away[id.index] += mix(user.users, use.index);
    own.near_users += mix(two_uses_away[use.user.index], use.index);
  }
}

}  // namespace hlod
