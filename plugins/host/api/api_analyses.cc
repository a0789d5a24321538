// The ABI's functions for dataflow, points-to, alias and sharing.
#include "plugins/host/api/binding.h"

namespace hlod {

void bind_analysis_functions(hlod_api& api) {
  bind(api.values, [](Run& run, Position at) { return run.analyses().values(at); });
  bind(api.ssa_values, [](Run& run, Position at) { return run.analyses().ssa_values(at); });
  bind(api.points_to, [](Run& run, Position at) { return run.analyses().points_to(at); });
  bind(api.is_phi, [](Run& run, Position value) { return run.analyses().is_phi(value); });
  bind(api.positions_of,
       [](Run& run, Position value) { return run.analyses().positions_of(value); });
  bind(api.value_uses, [](Run& run, Position value) { return run.analyses().uses(value); });
  bind(api.buffer_aliases, [](Run& run, Position at) { return run.analyses().buffer_aliases(at); });
  bind(api.is_ambiguous,
       [](Run& run, InstructionId id) { return run.analyses().is_ambiguous(id); });
  bind(api.is_distinct, [](Run& run, InstructionId id) { return run.analyses().is_distinct(id); });
  bind(api.buffer, [](Run& run, Position at) { return run.analyses().buffer(at); });
  bind(api.can_share, [](Run& run, Position operand, Position user) {
    return run.analyses().can_share(operand, user);
  });
}

}  // namespace hlod
