// The handles of one run, and what they name.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "ir/core/module.h"
#include "plugins/host/api/library.h"

namespace hlod {

// A handle is the run's serial number, a kind, and an index plus one. No id is reused while a
// transaction is open, so that is enough to catch every stale one. Lookups throw Error.
class Handles {
 public:
  Handles(const Module& module, const NameMap<ElementType>& element_types);

  uint64_t of(InstructionId id) const { return make(kInstruction, id.index); }
  uint64_t of(ComputationId id) const { return make(kComputation, id.index); }
  uint64_t of(const Shape& shape) {
    const void* address = address_of(shape);
    Recent& recent = recent_[std::bit_cast<uintptr_t>(address) / 16 % recent_.size()];
    if (recent.address != address) recent = {address, index_of(shape)};
    return make(kShape, recent.index);
  }
  uint64_t of(Shared<Literal> literal);

  [[gnu::always_inline]] InstructionId instruction(uint64_t handle) const {
    const InstructionId id = instruction_ever(handle);
    if (!module_.contains(id)) stale(kInstruction, handle);
    return id;
  }
  ComputationId computation(uint64_t handle) const {
    const ComputationId id = computation_ever(handle);
    if (!module_.contains(id)) stale(kComputation, handle);
    return id;
  }
  // These two also take what has been removed.
  InstructionId instruction_ever(uint64_t handle) const { return {index(kInstruction, handle)}; }
  ComputationId computation_ever(uint64_t handle) const { return {index(kComputation, handle)}; }

  const Shape& shape(uint64_t handle) const { return shape_entry(handle).shape; }
  const hlod_shape_info& shape_info(uint64_t handle) const { return shape_entry(handle).info; }
  const Shared<Literal>& literal(uint64_t handle) const;
  void release_literal(uint64_t handle);

 private:
  enum Kind : uint8_t { kInstruction, kComputation, kShape, kLiteral };
  struct ShapeEntry {
    Shape shape;
    hlod_shape_info info;
  };
  struct Recent {
    const void* address = nullptr;
    uint32_t index = 0;
  };

  // The same for a shape and its copies.
  static const void* address_of(const Shape& shape) { return &shape.dimensions(); }
  uint32_t index_of(const Shape& shape);

  uint64_t tag(Kind kind) const { return serial_ | kind; }
  uint64_t make(Kind kind, uint32_t index) const {
    return index == UINT32_MAX ? 0 : tag(kind) << 32 | (index + 1);
  }
  uint32_t index(Kind kind, uint64_t handle) const {
    if (handle >> 32 != tag(kind)) stale(kind, handle);
    return static_cast<uint32_t>(handle) - 1;
  }
  const ShapeEntry& shape_entry(uint64_t handle) const {
    const uint32_t i = index(kShape, handle);
    if (i >= shapes_.size()) stale(kShape, handle);
    return *shapes_[i];
  }
  hlod_shape_info describe(const Shape& shape) const;
  [[noreturn, gnu::cold]] void stale(Kind kind, uint64_t handle) const;

  const Module& module_;
  const NameMap<ElementType>& element_types_;
  const uint32_t serial_;
  std::vector<std::unique_ptr<ShapeEntry>> shapes_;
  absl::flat_hash_map<Shape, uint32_t> shape_by_value_;
  // Spares comparing a wide tuple with its twin again. The Shape keeps the address taken.
  absl::flat_hash_map<const void*, std::pair<Shape, uint32_t>> shape_by_address_;
  std::array<Recent, 1024> recent_;  // In front of that: a pass asks for little else so often.
  std::vector<Shared<Literal>> literals_;
};

}  // namespace hlod
