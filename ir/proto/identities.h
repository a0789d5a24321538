// The id and the name that each part of a module gets in a protobuf.
#pragma once

#include <cstdint>
#include <string>

#include "ir/core/module.h"
#include "ir/proto/module_reader.h"
#include "support/id.h"

namespace hlod::proto {

template <typename Key>
struct Identity {
  int64_t id = 0;
  std::string name;
  Key original;  // None if the part is new.
};

// A part that `original` has under the same name keeps its id. The others get ids and names that
// nothing else in the module has.
class Identities {
 public:
  Identities(const Module& module, const Module& original, const ProtoIndex& index);

  const Identity<InstructionId>& operator[](InstructionId id) const {
    return instructions_.get(id);
  }
  const Identity<ComputationId>& operator[](ComputationId id) const {
    return computations_.get(id);
  }

 private:
  void match(const Module& module, const Module& original, const ProtoIndex& index);
  void name_new_parts(const Module& module, bool has_original);
  void number_new_parts(const Module& module, const Module& original, const ProtoIndex& index);

  SideTable<InstructionId, Identity<InstructionId>> instructions_;
  SideTable<ComputationId, Identity<ComputationId>> computations_;
};

}  // namespace hlod::proto
