// Dataflow, points-to, alias and sharing. Every answer is for the module as it is now.
#pragma once

#include "hlod/module.h"

namespace hlod::sdk {

// A part of a result, by its node in the shape. A value is named by the position that defines it.
struct Position {
  Instruction instruction;
  int64_t node = 0;

  Shape shape() const { return instruction.shape().subshape(node); }
  Ints index() const { return instruction.shape().index_of(node); }
  hlod_position raw() const { return {instruction.handle(), node}; }
  friend bool operator==(const Position&, const Position&) = default;
};

using InPlacePair = hlod_in_place_pair;  // {output, operand, operand_node}

class Analyses : Handle {
 public:
  explicit Analyses(Module module) : Handle(module) {}

  // What a position may hold: without phis, with them, and as points-to analysis sees it.
  std::vector<Position> values(Position at) const { return all(api().values(run_, at.raw())); }
  std::vector<Position> ssa_values(Position at) const {
    return all(api().ssa_values(run_, at.raw()));
  }
  std::vector<Position> points_to(Position at) const {
    return all(api().points_to(run_, at.raw()));
  }

  // Of an SSA value.
  bool is_phi(Position value) const { return checked(api().is_phi(run_, value.raw())); }
  std::vector<Position> positions_of(Position value) const {
    return all(api().positions_of(run_, value.raw()));
  }
  std::vector<Use> uses(Position value) const {
    return detail::wrap_uses(run_, checked(api().value_uses(run_, value.raw())));
  }

  // The positions that point to the buffer which `definition` defines.
  std::vector<Position> buffer_aliases(Position definition) const {
    return all(api().buffer_aliases(run_, definition.raw()));
  }
  // Whether some part may point to several buffers, and whether no two parts may point to one.
  bool is_ambiguous(Instruction of) const { return checked(api().is_ambiguous(run_, of.handle())); }
  bool is_distinct(Instruction of) const { return checked(api().is_distinct(run_, of.handle())); }

  // The SSA values that make up the buffer at a position.
  std::vector<Position> buffer(Position at) const { return all(api().buffer(run_, at.raw())); }
  // As XLA answers, which is unsound for some fusions.
  bool can_share(Position operand, Position user) const {
    return checked(api().can_share(run_, operand.raw(), user.raw()));
  }

  // The outputs that an instruction must write over its operands.
  std::vector<InPlacePair> in_place_pairs(Instruction of) const {
    const hlod_in_place_pairs pairs = checked(api().in_place_pairs(run_, of.handle()));
    return {pairs.data, pairs.data + pairs.size};
  }

  // The aliases that an instruction declares, or for none the module's.
  std::vector<Alias> declared_aliases(Instruction of = {}) const {
    std::vector<Alias> aliases;
    for (hlod_alias alias; checked(api().alias_at(run_, of.handle(), aliases.size(), &alias));) {
      aliases.push_back(Alias::from(alias));
    }
    return aliases;
  }
  std::vector<Alias> buffer_donors() const {
    std::vector<Alias> donors;
    for (hlod_alias donor; checked(api().donor_at(run_, donors.size(), &donor));) {
      donors.push_back(Alias::from(donor));
    }
    return donors;
  }

 private:
  std::vector<Position> all(hlod_positions raw) const {
    std::vector<Position> positions(checked(raw).size);
    for (size_t i = 0; i < raw.size; ++i) {
      positions[i] = {Instruction(run_, raw.data[i].instruction), raw.data[i].node};
    }
    return positions;
  }
};

}  // namespace hlod::sdk
