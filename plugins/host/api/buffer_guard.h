// Decides from a few instructions whether a replacement keeps a late module safe.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <vector>

#include "plugins/host/api/buffer_roles.h"

namespace hlod {

// A replacement can go wrong in three ways: its users need a buffer of their own and get one that
// is taken; it reads an array later than the old instruction did, after that is overwritten; or it
// drops the dependence that kept a read ahead of a write. Where it cannot tell, the guard refuses.
class BufferGuard {
 public:
  enum Verdict : uint8_t { kSafe, kNeedsCopy, kUnsafe };

  explicit BufferGuard(const Analyses& analyses) : module_(analyses.module()), roles_(analyses) {}

  const BufferRoles& roles() const { return roles_; }

  // `built` is what has been made for the replacement, with it first, or nothing if it existed.
  Verdict judge(InstructionId old, InstructionId replacement,
                const std::vector<InstructionId>& built) const;
  // Ahead of the replacement itself.
  void note_replacement(InstructionId old, InstructionId replacement,
                        const std::vector<InstructionId>& built);
  void note_clone(InstructionId clone, InstructionId original, InstructionId before);

 private:
  Verdict judge_within_fusion(InstructionId old, InstructionId replacement,
                              const std::vector<InstructionId>& built, InstructionId fusion) const;
  bool reads_same_elements(InstructionId old, InstructionId replacement,
                           const std::vector<InstructionId>& built) const;
  bool hold_same_buffers(InstructionId a, InstructionId b, int depth) const;
  bool may_read(InstructionId old, InstructionId operand) const;
  bool reads_in_time(InstructionId old, const std::vector<InstructionId>& built) const;
  bool may_take_over(InstructionId old, InstructionId existing) const;
  bool keeps_order(InstructionId old, InstructionId replacement) const;
  absl::flat_hash_set<InstructionId> near_dependencies(InstructionId id) const;

  const Module& module_;
  BufferRoles roles_;
};

}  // namespace hlod
