#include "analysis/memory/plain_operations.h"

#include "analysis/flow/forwarding.h"

namespace hlod {

PlainKind plain_kind(const Instruction& instruction) {
  using enum PlainKind;
  if (has_side_effect(instruction) || only_forwards(instruction)) return kNotPlain;
  switch (instruction.opcode) {
    case Opcode::kBitcastConvert:  // Elementwise only between types of one width.
    case Opcode::kCopy:
      return kNotPlain;
    case Opcode::kBroadcast:
    case Opcode::kConcatenate:
    case Opcode::kConvolution:
    case Opcode::kDot:
    case Opcode::kDynamicSlice:
    case Opcode::kGather:
    case Opcode::kIota:
    case Opcode::kPad:
    case Opcode::kReduce:
    case Opcode::kReduceWindow:
    case Opcode::kReshape:
    case Opcode::kReverse:
    case Opcode::kSlice:
    case Opcode::kTranspose:
      return kReadsWhole;
    default:
      return info(instruction.opcode).is(OpcodeInfo::kElementwise) ? kElementwise : kNotPlain;
  }
}

}  // namespace hlod
