#include "ir/core/scan_inputs.h"

#include <algorithm>

namespace hlod {

int64_t scan_input_count(const Module& module, const Instruction& scan) {
  if (scan.attributes.has(Attr::kNumCarries)) {
    const int64_t count = std::ssize(scan.operands);
    return count - std::clamp<int64_t>(scan.attributes.integer(Attr::kNumCarries), 0, count);
  }
  const auto is_taken_whole = [&](int64_t i) {
    const InstructionId parameter = module.parameter(scan.callees[0], i);
    return !parameter || module[parameter].shape.rank() == module[scan.operands[i]].shape.rank();
  };
  int64_t count = std::ssize(scan.operands);
  while (count > 1 && is_taken_whole(count - 1)) --count;
  return count;
}

}  // namespace hlod
