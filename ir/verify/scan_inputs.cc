#include "ir/verify/scan_inputs.h"

namespace hlod {

int64_t scan_input_count(const Module& module, const Instruction& scan) {
  const auto is_taken_whole = [&](int64_t i) {
    const InstructionId parameter = module.parameter(scan.callees[0], i);
    return !parameter || module[parameter].shape.rank() == module[scan.operands[i]].shape.rank();
  };
  int64_t count = std::ssize(scan.operands);
  while (count > 1 && is_taken_whole(count - 1)) --count;
  return count;
}

}  // namespace hlod
