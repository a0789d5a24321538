// Drives a local rewrite over what has changed, until nothing does.
#pragma once

#include "hlod/module.h"

namespace hlod::sdk {

// Offers `rule` every instruction that is new to this pass or lies within `depth` uses of a change.
// It returns a replacement, or none. Each replacement is a remark under `name`.
template <typename Rule>
void rewrite(Module module, std::string_view name, Rule rule, int depth = 3) {
  const auto offer = [&](Instruction subject) {
    if (!subject.exists()) return;
    const Instruction replacement = rule(subject);
    if (replacement && replacement != subject && subject.replace_with(replacement)) {
      module.remark(name, subject);
    }
  };
  Table<int> round_seen;
  for (int round = 1;; ++round) {
    const Changes changes = module.take_changes();
    if (changes.empty()) return;
    std::vector<Instruction> work;
    const auto enqueue = [&](const std::vector<Instruction>& instructions) {
      for (const Instruction instruction : instructions) {
        if (round_seen[instruction] != round) work.push_back(instruction);
        round_seen[instruction] = round;
      }
    };
    enqueue(changes.instructions);
    enqueue(changes.users_changed);
    size_t expanded = 0;
    for (int level = 0; level < depth && !changes.everything; ++level) {
      for (const size_t end = work.size(); expanded < end; ++expanded)
        enqueue(work[expanded].users());
    }
    for (const Instruction subject : work) offer(subject);
  }
}

}  // namespace hlod::sdk
