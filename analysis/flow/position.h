// The parts of instructions' results, which are what the analyses speak of.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "ir/core/module.h"

namespace hlod {

// A part of an instruction's result: `node` numbers its subshapes as Shape does.
// A value is named by the position that defines it.
struct Position {
  InstructionId instruction;
  uint32_t node = 0;
  friend auto operator<=>(const Position&, const Position&) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, Position position) {
    return Hash::combine(std::move(hash), position.instruction, position.node);
  }
};

// `name{0,1}`, with the module's own name.
std::string position_text(const Module& module, Position position);

// Into the order of the text.
void sort_positions(const Module& module, std::vector<Position>& positions);

// An instruction that reads a value, at a node of one of its operands.
struct ValueUse {
  InstructionId user;
  uint32_t operand = 0, node = 0;
  friend auto operator<=>(const ValueUse&, const ValueUse&) = default;
};

// A position with its shape. Asking for what does not exist gives an absent part, as does every
// step from there, so that a rule can be written as if the module were valid.
class Part {
 public:
  Part() = default;
  Part(const Module& module, InstructionId id)
      : position_{id, 0}, shape_(id ? &module[id].shape : nullptr) {}
  static Part at(const Module& module, Position position);
  static Part operand(const Module& module, InstructionId user, int64_t number);

  explicit operator bool() const { return shape_ != nullptr; }
  Position position() const { return position_; }
  const Shape& shape() const { return *shape_; }
  bool is_tuple() const { return shape_ != nullptr && shape_->is_tuple(); }
  int64_t tuple_size() const { return shape_ != nullptr ? shape_->tuple_size() : 0; }
  uint32_t node_count() const { return shape_ != nullptr ? shape_->node_count() : 0; }

  Part operator[](int64_t element) const {
    if (element < 0 || element >= tuple_size()) return {};
    return {{position_.instruction, position_.node + shape_->element_node(element)},
            shape_->element(element)};
  }
  Part at_index(IntSpan index) const;
  // Counted from this part.
  Part at_node(uint32_t node) const;
  // The parts within it that are no tuples, in order.
  std::vector<Part> leaves() const;

 private:
  Part(Position position, const Shape& shape) : position_(position), shape_(&shape) {}

  Position position_;
  const Shape* shape_ = nullptr;
};

}  // namespace hlod
