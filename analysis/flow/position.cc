#include "analysis/flow/position.h"

#include <algorithm>
#include <tuple>
#include "support/sort_by_key.h"

namespace hlod {

// In one allocation: a buffer may list thousands.
std::string position_text(const Module& module, Position position) {
  const Instruction& instruction = module[position.instruction];
  return instruction.name.str() + index_text(instruction.shape.index_of(position.node));
}

void sort_positions(const Module& module, std::vector<Position>& positions) {
  sort_by_key(positions, [&](Position position) {
    const InstructionId id = position.instruction;
    return std::tuple(module.order(module.parent(id)), module.order(id), position.node);
  });
}

Part Part::at(const Module& module, Position position) {
  return Part(module, position.instruction).at_node(position.node);
}

Part Part::operand(const Module& module, InstructionId user, int64_t number) {
  const auto& operands = module[user].operands;
  return number >= 0 && number < std::ssize(operands) ? Part(module, operands[number]) : Part();
}

Part Part::at_index(IntSpan index) const {
  Part part = *this;
  for (int64_t element : index) part = part[element];
  return part;
}

Part Part::at_node(uint32_t node) const {
  if (node >= node_count()) return {};
  return {{position_.instruction, position_.node + node}, shape_->subshape(node)};
}

std::vector<Part> Part::leaves() const {
  std::vector<Part> leaves;
  for (uint32_t node = 0; node < node_count(); ++node) {
    if (const Part part = at_node(node); !part.is_tuple()) leaves.push_back(part);
  }
  return leaves;
}

}  // namespace hlod
