// Carries changes from one copy of a module to another: the daemon's to a worker's replica, and
// what a pass did there back again. A delta holds the present state of what was touched.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "ir/core/module.h"
#include "support/record.h"

namespace hlod {

// On the wire, ids are the daemon's. What a pass made has none yet, and goes by its id in the
// replica with a flag.
template <typename Key>
class Translation {
 public:
  explicit Translation(bool is_replica) : is_replica_(is_replica) {}

  Key to_wire(Key local) const {
    if (!local || !is_replica_) return local;
    const auto found = wire_.find(local);
    return found != wire_.end() ? found->second : Key{local.index | kNew};
  }
  // None if this copy does not have it.
  Key to_local(Key wire) const {
    if (!is_replica_ && (wire.index & kNew) == 0) return wire;
    const auto found = local_.find(wire);
    return found != local_.end() ? found->second : Key{};
  }
  void pair(Key wire, Key local) {
    local_[wire] = local;
    wire_[local] = wire;
  }
  void forget(Key wire) {
    if (const auto entry = local_.extract(wire)) wire_.erase(entry.mapped());
  }

 private:
  static constexpr uint32_t kNew = uint32_t{1} << 31;

  bool is_replica_;
  absl::flat_hash_map<Key, Key> local_, wire_;
};

struct Translations {
  explicit Translations(bool is_replica) : instructions(is_replica), computations(is_replica) {}

  Translation<InstructionId> instructions;
  Translation<ComputationId> computations;
};

void write_delta(RecordWriter& out, const Module& module, const ChangeSet& changes,
                 const Translations& ids);
// Throws Error for a delta that does not fit, leaving a module that is only fit to be undone.
// Whether the result is well formed is for the caller to check.
void apply_delta(RecordReader& in, Module& module, Translations& ids);

}  // namespace hlod
