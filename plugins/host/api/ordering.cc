#include "plugins/host/api/ordering.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "plugins/host/api/ir_invariants.h"
#include "support/error.h"
#include "support/sort_by_key.h"

namespace hlod {
namespace {

void for_each_dependency(const Module& module, InstructionId id, auto visit) {
  std::ranges::for_each(module[id].operands, visit);
  std::ranges::for_each(module.control_predecessors(id), visit);
}

void for_each_dependency(const Module& module, ComputationId id, auto visit) {
  for (const InstructionId i : module.instructions(id)) {
    std::ranges::for_each(module[i].callees, visit);
  }
}

template <typename Key>
std::vector<Key> closure(const Module& module, Key id, Key horizon) {
  std::vector<Key> found = {id};
  absl::flat_hash_set<Key> seen = {id};
  for (size_t i = 0; i < found.size(); ++i) {
    for_each_dependency(module, found[i], [&](Key other) {
      if (module.order(other) >= module.order(horizon) && seen.insert(other).second) {
        found.push_back(other);
      }
    });
  }
  return found;
}

// False, with nothing moved, if `id` depends on `dependent`.
template <typename Key>
bool hoist(Module& module, Key id, Key dependent) {
  if (module.order(id) < module.order(dependent)) return true;
  std::vector<Key> late = closure(module, id, dependent);
  std::ranges::sort(late, {}, [&](Key key) { return module.order(key); });
  if (late.front() == dependent) return false;
  for (const Key key : late) module.move(key, dependent);
  return true;
}

}  // namespace

std::vector<InstructionId> in_text_order(const Module& module, std::vector<InstructionId> ids) {
  std::erase_if(ids, [&](InstructionId id) { return !module.contains(id); });
  sort_by_key(ids, [&](InstructionId id) {
    return std::pair(module.order(module.parent(id)), module.order(id));
  });
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

std::vector<ComputationId> in_text_order(const Module& module, std::vector<ComputationId> ids) {
  std::erase_if(ids, [&](ComputationId id) { return !module.contains(id); });
  std::ranges::sort(ids, {}, [&](ComputationId id) { return module.order(id); });
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

std::vector<InstructionId> dependencies_since(const Module& module, InstructionId id,
                                              InstructionId horizon) {
  return closure(module, id, horizon);
}

void place_ahead(Module& module, InstructionId id, InstructionId dependent) {
  require_in(module, id, module.parent(dependent));
  if (hoist(module, id, dependent)) return;
  throw Error("made " + quoted_name(module, dependent) + " depend on " + quoted_name(module, id) +
              ", which closes a cycle");
}

void place_ahead(Module& module, ComputationId callee, ComputationId caller) {
  if (hoist(module, callee, caller)) return;
  throw Error("made '" + module[caller].name + "' call '" + module[callee].name +
              "', which is recursion");
}

void require_in(const Module& module, InstructionId id, ComputationId computation) {
  if (module.parent(id) == computation) return;
  throw Error("used " + quoted_name(module, id) + " of computation '" +
              module[module.parent(id)].name + "' in computation '" + module[computation].name +
              "'");
}

}  // namespace hlod
