#include "analysis/cost/fusion_bytes.h"

#include "analysis/cost/formulas.h"

namespace hlod {
namespace {

double bytes_read_from(const Module& module, InstructionId parameter) {
  const Shape& shape = module[parameter].shape;
  double bytes = 0;
  bool is_read_whole = false;  // Elementwise users share one read.
  for (const Use use : module.uses(parameter)) {
    const Instruction& user = module[use.user];
    const bool is_sliced = user.opcode == Opcode::kSlice || user.opcode == Opcode::kDynamicSlice;
    if (user.opcode == Opcode::kGetTupleElement && user.shape.node_count() < shape.node_count()) {
      bytes += bytes_read_from(module, use.user);
    } else if (is_sliced && use.index == 0) {
      bytes += bytes_in_shape(user.shape);
    } else if (user.opcode == Opcode::kBroadcast || user.opcode == Opcode::kReshape) {
      bytes += bytes_in_shape(shape);
    } else if (user.opcode != Opcode::kDynamicUpdateSlice || use.index > 0) {
      is_read_whole = true;
    }
  }
  return is_read_whole ? bytes + bytes_in_shape(shape) : bytes;
}

double bytes_written_by(const Module& module, const Instruction& output) {
  const bool is_update = output.opcode == Opcode::kDynamicUpdateSlice;
  return bytes_in_shape(is_update ? operand_shape(module, output, 1) : output.shape);
}

}  // namespace

double fusion_bytes(const Module& module, const Instruction& fusion) {
  const ComputationId fused = fusion.callees[0];
  double bytes = 0;
  for (const InstructionId id : module.instructions(fused)) {
    const Instruction& instruction = module[id];
    if (instruction.opcode == Opcode::kParameter) bytes += bytes_read_from(module, id);
    // A scalar is part of the code.
    if (instruction.opcode == Opcode::kConstant && instruction.shape.element_count() > 1) {
      bytes += bytes_in_shape(instruction.shape);
    }
  }
  if (!module[fused].root) return bytes;
  const Instruction& root = module[module[fused].root];
  if (root.opcode != Opcode::kTuple) return bytes + bytes_written_by(module, root);
  for (const InstructionId output : root.operands)
    bytes += bytes_written_by(module, module[output]);
  return bytes;
}

}  // namespace hlod
