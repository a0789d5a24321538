// Every incremental analysis of one module, and their entry point.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/flow/position.h"
#include "ir/core/module.h"

namespace hlod {

class AliasClasses;
class CallGraph;
class Dataflow;
class InPlace;

enum class FactKind : uint8_t { kDataflow, kSsa, kPointsTo, kAlias, kSharing };
inline constexpr std::array<std::string_view, 5> kFactKindNames = {"dataflow", "ssa", "points-to",
                                                                   "alias", "sharing"};
std::optional<FactKind> fact_kind_named(std::string_view name);

// Queries answer as of the last `update`, and cost what they return. Lists are in the order of
// the text. The module may be broken or invalid.
class Analyses {
 public:
  explicit Analyses(const Module& module);
  ~Analyses();

  const Module& module() const;
  // Brings everything up to date with the module's changes. Quick if there are none.
  void update();

  const CallGraph& call_graph() const;
  const InPlace& in_place() const;
  // For analyses that build on these, and ask too often for the lists below.
  const Dataflow& dataflow() const;
  const AliasClasses& alias_classes() const;

  // What a position may hold: without phis, with them, and as points-to analysis sees it.
  std::vector<Position> values(Position position) const;
  std::vector<Position> ssa_values(Position position) const;
  std::vector<Position> points_to(Position position) const;

  // Of an SSA value.
  bool is_phi(Position value) const;
  std::vector<Position> positions_of(Position value) const;
  std::vector<ValueUse> uses(Position value) const;

  // The positions that point to the buffer which `definition` defines.
  std::vector<Position> buffer_aliases(Position definition) const;
  // Whether some part of the result may point to several buffers, and whether no two parts may
  // point to the same one.
  bool is_ambiguous(InstructionId id) const;
  bool is_distinct(InstructionId id) const;

  // The SSA values that make up the buffer at a position.
  std::vector<Position> buffer(Position position) const;
  // Of an SSA value: the same number for all the values of one buffer, until the next update.
  // The numbers themselves depend on past edits.
  uint32_t buffer_id(Position value) const;
  // XLA's answer, which can be unsound. `operand` is a position of an operand of
  // `user.instruction`.
  bool can_share(Position operand, Position user) const;

  // The lines of `hlod analyze`.
  std::string facts(FactKind kind) const;

  // Positions visited so far.
  struct Work {
    uint64_t dataflow = 0, ssa = 0, points_to = 0, alias = 0;
  };
  Work work() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hlod
