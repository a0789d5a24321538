#include "analysis/flow/position.h"

#include <algorithm>
#include <tuple>

namespace hlod {

// In one allocation: a buffer may list thousands.
std::string position_text(const Module& module, Position position) {
  constexpr size_t kUsualIndexBytes = 8;
  const Instruction& instruction = module[position.instruction];
  std::string text;
  text.reserve(instruction.name.view().size() + kUsualIndexBytes);
  text.append(instruction.name.view()) += '{';
  const Shape* shape = &instruction.shape;
  for (uint32_t node = position.node; node > 0;) {
    const int64_t element = shape->element_containing(node);
    if (node != position.node) text += ',';
    text += std::to_string(element);
    node -= shape->element_node(element);
    shape = &shape->element(element);
  }
  text += '}';
  return text;
}

void sort_positions(const Module& module, std::vector<Position>& positions) {
  if (positions.size() < 2) return;
  struct Placed {
    uint64_t computation, instruction;
    Position position;
  };
  std::vector<Placed> placed;
  placed.reserve(positions.size());
  for (const Position position : positions) {
    const InstructionId id = position.instruction;
    placed.push_back({module.order(module.parent(id)), module.order(id), position});
  }
  std::ranges::sort(placed, [](const Placed& a, const Placed& b) {
    return std::tie(a.computation, a.instruction, a.position.node) <
           std::tie(b.computation, b.instruction, b.position.node);
  });
  std::ranges::transform(placed, positions.begin(), &Placed::position);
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
