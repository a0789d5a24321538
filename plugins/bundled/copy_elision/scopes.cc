#include "scopes.h"

#include <algorithm>

namespace hlod::sdk {
namespace {

constexpr int64_t kAssumedTrips = 16;
constexpr double kMostExecutions = 1e18;

}  // namespace

bool is_control_flow(Opcode opcode) {
  return opcode == Opcode::kWhile || opcode == Opcode::kConditional || opcode == Opcode::kCall;
}

std::optional<int64_t> known_trip_count(Instruction loop) {
  const int64_t count = loop.trip_count();
  return count < 0 ? std::nullopt : std::optional(count);
}

Scopes::Scopes(Module module) {
  std::unordered_map<Computation, Scope> reached = {{module.entry(), {module.entry(), {}, 1, 1}}};
  std::vector<Computation> computations = module.computations();
  std::ranges::reverse(computations);
  for (const Computation computation : computations) {
    const auto found = reached.find(computation);
    if (found == reached.end()) continue;
    const Scope outer = scopes_.emplace_back(found->second);
    for (const Instruction step : computation.instructions()) {
      if (!is_control_flow(step.opcode())) continue;
      const bool is_loop = step.is(Opcode::kWhile);
      const int64_t trips = is_loop ? step.trip_count() : -1;
      const double share = is_loop ? static_cast<double>(trips < 0 ? kAssumedTrips : trips)
                                   : 1.0 / static_cast<double>(step.callee_count());
      for (size_t i = 0; i < step.callee_count(); ++i) {
        Scope& inner = reached[step.callee(i)];
        inner.computation = step.callee(i);
        if (inner.computation.call_count() == 1) inner.caller = step;
        inner.branch = i;
        inner.executions += outer.executions * static_cast<double>(trips < 0 ? 1 : trips);
        inner.executions = std::min(inner.executions, kMostExecutions);
        inner.frequency = std::min(inner.frequency + outer.frequency * share, kMostExecutions);
      }
    }
  }
  std::ranges::reverse(scopes_);
  for (size_t i = 0; i < scopes_.size(); ++i) indices_[scopes_[i].computation] = i;
}

}  // namespace hlod::sdk
