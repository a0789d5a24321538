// For passes that change which values share a buffer: try every edit, and take back those that
// leave a safe module unsafe.
#pragma once

#include "hlod/memory.h"

namespace hlod::sdk {

// Ask before the first edit. If so, hlod fails the run unless the module is safe at its end.
inline bool must_stay_safe(Module module) {
  return module.is_late() && Memory(module).hazards().empty();
}

namespace detail {

// For each instruction that defines a value in a buffer with a hazard, one of that buffer's
// hazards.
inline Table<const Hazard*> hazards_by_definer(const Analyses& analyses,
                                               const std::vector<Hazard>& hazards) {
  Table<const Hazard*> found;
  Table<std::vector<bool>> is_seen;
  const auto is_new = [&](Position at) {
    std::vector<bool>& nodes = is_seen[at.instruction];
    nodes.resize(at.instruction.shape().node_count());
    const bool was_seen = nodes[at.node];
    nodes[at.node] = true;
    return !was_seen;
  };
  for (const Hazard& hazard : hazards) {
    if (!is_new(hazard.value)) continue;
    for (const Position value : analyses.buffer(hazard.value)) {
      is_new(value);
      found[value.instruction] = &hazard;
    }
  }
  return found;
}

}  // namespace detail

// Edit i has changed the buffers of `subjects[i]`. Calls `undo(i, reason)` for the edits to buffers
// that now have a hazard, last first, until the module is safe again.
template <typename Undo>
void undo_unsafe_edits(Module module, std::vector<Instruction> subjects, Undo undo) {
  // Undoing some edits can expose others. Each round visits the whole module, so they are few.
  constexpr int kMostRounds = 4;
  const Analyses analyses(module);
  for (int round = 0; round <= kMostRounds; ++round) {
    const std::vector<Hazard> hazards = Memory(module).hazards();
    if (hazards.empty()) return;
    Table<const Hazard*> hazard_at = detail::hazards_by_definer(analyses, hazards);
    std::vector<const Hazard*> causes(subjects.size(),
                                      round == kMostRounds ? &hazards[0] : nullptr);
    for (size_t i = 0; i < subjects.size(); ++i) {
      for (int64_t node = 0; subjects[i] && node < subjects[i].shape().node_count(); ++node) {
        for (const Position value : analyses.ssa_values({subjects[i], node})) {
          if (hazard_at[value.instruction]) causes[i] = hazard_at[value.instruction];
        }
      }
    }
    for (size_t i = subjects.size(); i-- > 0;) {
      if (!subjects[i] || !causes[i]) continue;
      subjects[i] = {};
      undo(i, causes[i]->explanation);
    }
  }
}

// Removes `copy` instructions that `Memory::copies` calls needless, and returns those that went.
// That verdict holds for one order of execution, so in a late module some may have to stay.
// `copies` are in the order of the text.
inline std::vector<Instruction> remove_copies(Module module, std::vector<Instruction> copies) {
  std::erase_if(copies, [](Instruction copy) { return copy.has_control_edges(); });
  if (copies.empty()) return copies;
  const bool stays_safe = must_stay_safe(module);
  if (!stays_safe && !(module.is_late() && module.is_scheduled())) {
    std::erase_if(copies, [](Instruction copy) {
      return !copy.exists() || !copy.replace_with(copy.operand(0));
    });
    return copies;
  }

  std::erase_if(copies, [](Instruction copy) {
    return copy.shape() != copy.operand(0).shape() ||
           copy.text(Attr::kSharding) != copy.operand(0).text(Attr::kSharding);
  });
  // Each copy stays for now, ahead of its former users, so that it can be put back.
  struct Bypass {
    std::vector<Use> uses;
    bool was_root = false, is_undone = false;
  };
  std::vector<Bypass> bypasses;
  std::vector<Instruction> sources;
  for (const Instruction copy : copies) {
    bypasses.push_back({copy.uses(), copy.is_root()});
    sources.push_back(copy.operand(0));
    copy.replace_uses_with(sources.back());
    for (const Use use : bypasses.back().uses) {
      // An edge to a wide tuple from each of its copies would take quadratic time to add.
      if (!module.is_scheduled() && use.user.operand_count() <= 64)
        copy.add_control_successor(use.user);
    }
  }
  if (stays_safe) {
    undo_unsafe_edits(module, sources, [&](size_t i, std::string_view reason) {
      for (const Use use : bypasses[i].uses) use.user.set_operand(use.operand, copies[i]);
      if (bypasses[i].was_root) copies[i].parent().set_root(copies[i]);
      bypasses[i].is_undone = true;
      module.remark_missed("remove-copy", copies[i], reason);
    });
  }
  for (size_t i = 0; i < copies.size(); ++i) {
    for (const Use use : bypasses[i].uses) copies[i].remove_control_successor(use.user);
  }
  std::vector<Instruction> removed;
  for (size_t i = 0; i < copies.size(); ++i) {
    if (bypasses[i].is_undone) continue;
    copies[i].remove();
    removed.push_back(copies[i]);
  }
  return removed;
}

}  // namespace hlod::sdk
