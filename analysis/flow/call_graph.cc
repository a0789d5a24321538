#include "analysis/flow/call_graph.h"

#include <algorithm>

#include <absl/container/btree_set.h>

namespace hlod {
namespace {

bool is_loop_callee(const Module& module, ComputationId id, uint32_t index) {
  return std::ranges::any_of(module.callers(id), [&](Use caller) {
    return caller.index == index && module[caller.user].opcode == Opcode::kWhile;
  });
}

}  // namespace

bool is_control_flow(Opcode opcode) {
  return opcode == Opcode::kCall || opcode == Opcode::kWhile || opcode == Opcode::kConditional ||
         opcode == Opcode::kAsyncStart;
}

bool is_loop_body(const Module& module, ComputationId id) { return is_loop_callee(module, id, 0); }

bool is_loop_condition(const Module& module, ComputationId id) {
  return is_loop_callee(module, id, 1);
}

bool is_asynchronous(Opcode opcode) {
  const std::string_view name = name_of(opcode);
  return name.ends_with("-start") || name.ends_with("-done") || opcode == Opcode::kAsyncUpdate ||
         opcode == Opcode::kSend || opcode == Opcode::kRecv;
}

std::vector<ComputationId> CallGraph::update(const ChangeSet& changes) {
  for (InstructionId id : changes.instructions) {
    if (!changes.everything) remove_site(id);
    if (module_.contains(id) && !module_[id].callees.empty()) add_site(id);
  }
  for (ComputationId id : changes.computations) recounted_.insert(id);

  // Callers come last in the text: taking them first settles each computation at one visit.
  absl::btree_set<std::pair<uint64_t, ComputationId>, std::greater<>> queue;
  std::vector<ComputationId> changed;
  while (true) {
    for (ComputationId id : recounted_.take()) {
      if (module_.contains(id)) queue.emplace(module_.order(id), id);
    }
    if (queue.empty()) return changed;
    const ComputationId id = queue.extract(queue.begin()).value().second;
    if (classify(id)) changed.push_back(id);
  }
}

void CallGraph::add_site(InstructionId id) {
  const Instruction& instruction = module_[id];
  const ComputationId parent = module_.parent(id);
  auto& sites = nodes_[parent].sites;
  Site site{parent, static_cast<uint32_t>(sites.size()), instruction.opcode, instruction.callees};
  sites.push_back(id);
  count(site, 1);
  sites_.emplace(id, std::move(site));
}

void CallGraph::remove_site(InstructionId id) {
  const auto found = sites_.find(id);
  if (found == sites_.end()) return;
  const Site& site = found->second;
  count(site, -1);
  auto& sites = nodes_[site.parent].sites;
  sites[site.place] = sites.back();
  sites_.at(sites.back()).place = site.place;
  sites.pop_back();
  sites_.erase(found);
}

void CallGraph::count(const Site& site, int32_t step) {
  const bool is_sequential_call = is_control_flow(site.opcode) && is_sequential(site.parent);
  for (ComputationId callee : site.callees) {
    if (is_sequential_call) nodes_[callee].sequential_callers += step;
    if (site.opcode == Opcode::kFusion) nodes_[callee].fusion_callers += step;
    recounted_.insert(callee);
  }
}

bool CallGraph::classify(ComputationId id) {
  Node& node = nodes_[id];
  const bool was_fused = std::exchange(node.is_fused, node.fusion_callers > 0);
  const bool is_sequential = node.sequential_callers > 0 || module_.callers(id).empty();
  if (is_sequential == node.is_sequential) return was_fused != node.is_fused;
  for (InstructionId site : node.sites) count(sites_.at(site), -1);
  node.is_sequential = is_sequential;
  for (InstructionId site : node.sites) count(sites_.at(site), 1);
  return true;
}

}  // namespace hlod
