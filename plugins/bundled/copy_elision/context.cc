#include "context.h"

#include <algorithm>

#include "hlod/memory.h"
#include "precedence.h"
#include "scopes.h"

namespace hlod::sdk {
namespace {

// The step itself if it copies, or the copies that are fused into it.
std::vector<Instruction> copies_in(Instruction step) {
  if (step.is(Opcode::kCopy) || step.is(Opcode::kCopyStart)) return {step};
  if (!step.is(Opcode::kFusion)) return {};
  std::vector<Instruction> fused = step.callee().instructions();
  std::erase_if(fused, [](Instruction part) { return !part.is(Opcode::kCopy); });
  return fused;
}

void for_each_copy(Module module, auto visit) {
  const Scopes scopes(module);
  for (const Scope& scope : scopes.all()) {
    for (const Instruction step : scope.computation.instructions()) {
      for (const Instruction copy : copies_in(step)) visit(copy, scope);
    }
  }
}

}  // namespace

CopyLedger::CopyLedger(Module module) : module_(module) {
  for_each_copy(module, [&](Instruction copy, const Scope& scope) {
    originals_.push_back({copy, copy.operand(0).shape().byte_size(), scope.executions});
  });
}

void CopyLedger::remark() const {
  for (const auto& [copy, bytes, executions] : originals_) {
    if (copy.exists()) continue;
    if (moved_.contains(copy)) {
      module_.remark("move-copy", copy, "saves nothing: a copy for the readers takes its place");
      continue;
    }
    std::string message = "saves " + std::to_string(bytes) + " bytes";
    if (executions > 1)
      message += ", " + std::to_string(static_cast<int64_t>(executions)) + " times";
    if (const auto how = notes_.find(copy); how != notes_.end()) message += ": " + how->second;
    module_.remark("remove-copy", copy, message);
  }
  for_each_copy(module_, [&](Instruction copy, const Scope& /*scope*/) {
    module_.remark_missed("remove-copy", copy, reason_to_keep(copy));
  });
}

std::string CopyLedger::reason_to_keep(Instruction copy) const {
  if (const auto why = notes_.find(copy); why != notes_.end()) return why->second;
  if (copy.is(Opcode::kCopyStart)) return "it is asynchronous";
  const Shape from = copy.operand(0).shape(), to = copy.shape();
  if (from != to) return "it changes " + from.text() + " to " + to.text();
  if (!to.is_array()) return "it copies no array, only a tuple's pointers or a token";
  if (to.is_dynamic()) return "its size is dynamic";
  return copy.has(Attr::kSharding) ? "it has a sharding" : "it is part of a fusion";
}

void Context::pin_order() {
  if (std::exchange(is_pinned, true)) return;
  const std::vector<Hazard> hazards = Memory(module).hazards(/*edges_only=*/true);
  const auto lacks_only_an_edge = [](const Hazard& hazard) { return hazard.kind == "unordered"; };
  // XLA will still add copies to such a module, and edges would only hinder its passes.
  if (!module.is_late() && !std::ranges::all_of(hazards, lacks_only_an_edge)) return;
  Precedence precedence;
  for (const Hazard& hazard : hazards) {
    if (lacks_only_an_edge(hazard) && precedence.propose(hazard.reader, hazard.writer)) {
      ensure_order(hazard.reader, hazard.writer);
    }
  }
}

}  // namespace hlod::sdk
