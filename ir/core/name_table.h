#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/core/module.h"

namespace hlod {

// A set of instructions with distinct names. A look-up in a large module costs what it misses in
// the processor's cache, so hash and id stand side by side, and no name is read but the right one.
class NameTable {
 public:
  explicit NameTable(const Module& module) : module_(module), cells_(16) {}

  InstructionId find(std::string_view name) const;
  bool insert(InstructionId id);  // False if its name is taken.
  bool erase(InstructionId id);   // False if it is not there.
  void reserve(size_t count);
  void prefetch(std::string_view name) const;

 private:
  struct Cell {
    uint32_t hash = 0;
    InstructionId id;
  };

  size_t home(uint32_t hash) const { return hash * uint64_t{cells_.size()} >> 32; }
  size_t after(size_t place) const { return place + 1 == cells_.size() ? 0 : place + 1; }
  size_t place_of(std::string_view name, uint32_t hash) const;

  const Module& module_;
  std::vector<Cell> cells_;  // Probed linearly.
  size_t size_ = 0;
};

}  // namespace hlod
