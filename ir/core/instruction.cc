#include "ir/core/instruction.h"

namespace hlod {

bool has_unknown_parts(const Instruction& instruction) {
  return instruction.opcode == Opcode::kOpaque || instruction.attributes.has(Attr::kUnknown) ||
         instruction.shape.has_unrecognized_part();
}

bool has_side_effect(const Instruction& instruction) {
  const OpcodeInfo& opcode = info(instruction.opcode);
  const Attributes& attributes = instruction.attributes;
  if (opcode.is(OpcodeInfo::kSideEffect)) return true;
  if (attributes.has(Attr::kUnknown) && instruction.opcode != Opcode::kParameter) return true;
  // Another module may be waiting on the channel, or relying on the layout.
  if (opcode.is(OpcodeInfo::kCollective)) {
    return attributes.has(Attr::kChannelId) || attributes.flag(Attr::kConstrainLayout);
  }
  return instruction.opcode == Opcode::kCustomCall &&
         attributes.flag(Attr::kCustomCallHasSideEffect);
}

}  // namespace hlod
