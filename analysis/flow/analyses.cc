#include "analysis/flow/analyses.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "analysis/flow/alias_classes.h"
#include "analysis/flow/dataflow.h"
#include "analysis/flow/facts.h"
#include "analysis/flow/flow_graph.h"
#include "analysis/flow/points_to.h"
#include "analysis/flow/sharing.h"
#include "analysis/flow/uses.h"

namespace hlod {

std::optional<FactKind> fact_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kFactKindNames, name);
  if (found == kFactKindNames.end()) return std::nullopt;
  return static_cast<FactKind>(found - kFactKindNames.begin());
}

struct Analyses::State {
  explicit State(const Module& module) : feed(module), graph(module) {}

  Slot slot(Position position) const { return graph.slots().at(position); }

  ChangeFeed feed;
  FlowGraph graph;
  PointsTo points_to{graph};
  Dataflow dataflow{graph};
  AliasClasses classes{dataflow};
};

Analyses::Analyses(const Module& module) : state_(std::make_unique<State>(module)) { update(); }
Analyses::~Analyses() = default;

void Analyses::update() {
  if (state_->feed.empty()) return;
  const std::vector<LinkChange> links = state_->graph.update(state_->feed.take());
  state_->points_to.update(links);
  state_->classes.update(links, state_->dataflow.update(links));
}

const Module& Analyses::module() const { return state_->graph.module(); }
const CallGraph& Analyses::call_graph() const { return state_->graph.calls(); }
const InPlace& Analyses::in_place() const { return state_->graph.in_place(); }
const Dataflow& Analyses::dataflow() const { return state_->dataflow; }
const AliasClasses& Analyses::alias_classes() const { return state_->classes; }

std::vector<Position> Analyses::values(Position position) const {
  return state_->graph.positions(state_->dataflow.values(state_->slot(position)));
}

std::vector<Position> Analyses::ssa_values(Position position) const {
  return state_->graph.positions(state_->dataflow.ssa_values(state_->slot(position)));
}

std::vector<Position> Analyses::points_to(Position position) const {
  return state_->graph.positions(state_->points_to.buffers(state_->slot(position)));
}

bool Analyses::is_phi(Position value) const {
  const Slot slot = state_->slot(value);
  return state_->dataflow.defines(slot) && state_->dataflow.merges().is_phi(slot);
}

std::vector<Position> Analyses::positions_of(Position value) const {
  return positions_of_value(state_->dataflow, value);
}

std::vector<ValueUse> Analyses::uses(Position value) const {
  return uses_of_value(state_->dataflow, value);
}

std::vector<Position> Analyses::buffer_aliases(Position definition) const {
  return state_->graph.positions(state_->points_to.aliases(state_->slot(definition)));
}

bool Analyses::is_ambiguous(InstructionId id) const { return state_->points_to.is_ambiguous(id); }
bool Analyses::is_distinct(InstructionId id) const { return state_->points_to.is_distinct(id); }

std::vector<Position> Analyses::buffer(Position position) const {
  std::vector<Slot> values;
  absl::flat_hash_set<Slot> leaders;
  for (Slot value : state_->dataflow.ssa_values(state_->slot(position))) {
    if (!leaders.insert(state_->classes.leader(value)).second) continue;
    const std::vector<Slot> members = state_->classes.values_with(value);
    values.insert(values.end(), members.begin(), members.end());
  }
  return state_->graph.positions(values);
}

uint32_t Analyses::buffer_id(Position value) const {
  return state_->classes.leader(state_->slot(value)).index;
}

bool Analyses::can_share(Position operand, Position user) const {
  return std::ranges::binary_search(
      Sharing(state_->dataflow).reusing_outputs(operand, user.instruction), user.node);
}

std::string Analyses::facts(FactKind kind) const {
  switch (kind) {
    case FactKind::kDataflow:
      return dataflow_facts(state_->dataflow);
    case FactKind::kSsa:
      return ssa_facts(state_->dataflow);
    case FactKind::kPointsTo:
      return points_to_facts(state_->graph, state_->points_to);
    case FactKind::kAlias:
      return alias_facts(state_->dataflow, state_->classes);
    case FactKind::kSharing:
      return sharing_facts(state_->dataflow);
  }
  return {};
}

Analyses::Work Analyses::work() const {
  return {.dataflow = state_->graph.work() + state_->dataflow.origins().work(),
          .ssa = state_->dataflow.merges().work(),
          .points_to = state_->points_to.work(),
          .alias = state_->classes.work()};
}

}  // namespace hlod
