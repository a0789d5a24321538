// The reads and writes of each buffer that holds more than one value.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <vector>

#include "analysis/flow/analyses.h"
#include "analysis/flow/reachability.h"
#include "analysis/flow/reached_computations.h"
#include "analysis/flow/sharing.h"
#include "analysis/memory/hazard.h"

namespace hlod {

// `order.earlier` reads or writes `value`, and `order.later` writes over it.
struct Overwrite {
  Precedence order;
  Position value;
};

// Tuples and tokens have none that a program could get wrong.
inline bool has_bytes(const Shape& shape) {
  return shape.is_buffer() || (shape.is_array() && shape.element_count() > 0);
}

// A constant, or a parameter of the entry that `input_output_alias` does not name.
class ReadOnlyValues {
 public:
  explicit ReadOnlyValues(const Module& module);
  bool contains(Position value) const;

 private:
  const Module& module_;
  std::vector<Position> aliased_;  // Sorted.
};

// Replays the accesses to a buffer in the order of the text, one computation at a time. It visits
// only the positions of the buffer's values and their readers. The hazards are exact only if each
// computation that control flow leads to has one caller.
class BufferAccesses {
 public:
  // An order to follow in place of the text's: places from 1, and 0 for what does not run.
  using Places = SideTable<InstructionId, uint32_t>;

  explicit BufferAccesses(const Analyses& analyses, const Places* places = nullptr);

  // `leader` names the buffer, as AliasClasses does.
  void replay(Slot leader);

  // What goes wrong in the order of the text. A late read is kUnordered even if it depends on the
  // writer.
  const std::vector<Hazard>& hazards() const { return hazards_; }
  // Any order that keeps these runs as the text's does.
  const std::vector<Overwrite>& overwrites() const { return overwrites_; }
  uint64_t work() const { return work_; }  // Accesses replayed so far.

 private:
  struct Access {
    // In the order in which they happen within one instruction.
    enum Kind : uint8_t { kReceive, kRead, kWrite, kReturn, kKeep };

    uint64_t computation = 0, order = 0;
    Kind kind = kRead;
    uint32_t operand = 0, node = 0;  // Of what is read.
    // Ids depend on past edits, so these two come first: the instruction's place, and the value's
    // among those of the buffer.
    uint64_t place = 0;
    uint32_t value_number = 0;
    InstructionId instruction;
    Position value;  // None for a write within a callee.
    friend auto operator<=>(const Access&, const Access&) = default;
  };
  // The buffer at some point of a computation.
  struct State {
    Position value;
    InstructionId writer;
    std::vector<Access> reads;  // Of `value`.
    absl::flat_hash_map<Position, InstructionId> overwriters;
  };

  bool check_read_only(const std::vector<Position>& values);
  void add(Access::Kind kind, InstructionId id, Position value, Use use = {}, uint32_t node = 0);
  void add_accesses(Position value);
  void add_writes_of_callers();
  const std::vector<Use>& readers_of(InstructionId id);
  void read(const Access& access, State& state);
  void write(const Access& access, State& state);
  void hold(const Access& access, State& state);
  bool can_overwrite(const Access& read, Position output);

  const Analyses& analyses_;
  const Places* places_;
  const Module& module_;
  const ReachedComputations reached_;
  const ReadOnlyValues read_only_;
  Sharing sharing_;
  absl::flat_hash_map<InstructionId, std::vector<Use>> readers_;
  absl::flat_hash_map<InstructionId, std::vector<InPlacePair>> pairs_;
  std::vector<Access> accesses_;
  std::vector<Hazard> hazards_;
  std::vector<Overwrite> overwrites_;
  uint64_t work_ = 0;
};

}  // namespace hlod
