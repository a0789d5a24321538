#include "analysis/compare/module_diff.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "analysis/compare/fingerprints.h"
#include "analysis/compare/matcher.h"
#include "support/threads.h"

namespace hlod {
namespace {

std::map<std::string, std::string> header_fields(const ModuleHeader& header) {
  std::map<std::string, std::string> fields(header.other_attributes.begin(),
                                            header.other_attributes.end());
  if (header.is_scheduled) fields["is_scheduled"] = "true";
  for (const OutputAlias& alias : header.input_output_aliases) {
    fields["alias of output " + index_text(alias.output_index)] =
        absl::StrCat("parameter ", alias.operand, index_text(alias.operand_index));
  }
  for (const BufferDonor& donor : header.buffer_donors) {
    fields[absl::StrCat("parameter ", donor.parameter, index_text(donor.index))] = "donor";
  }
  return fields;
}

std::vector<Change> header_changes(const Module& before, const Module& after) {
  auto old = header_fields(before.header()), now = header_fields(after.header());
  for (const auto& [name, value] : now) old[name];
  std::vector<Change> changes;
  for (const auto& [name, value] : old) {
    if (value != now[name]) changes.push_back({"attribute", name, value, now[name]});
  }
  return changes;
}

// Whether `to` is an input of `from`, by a short way through instructions that have no partner.
bool leads_through_unmatched(const Module& module, InstructionId from, InstructionId to,
                             auto has_partner) {
  constexpr size_t kMostVisited = 64;
  std::vector<InstructionId> seen = {from};
  for (size_t i = 0; i < seen.size() && i < kMostVisited; ++i) {
    if (seen[i] == to) return true;
    if (has_partner(seen[i])) continue;
    const auto& operands = module[seen[i]].operands;
    seen.insert(seen.end(), operands.begin(),
                operands.begin() + std::min(operands.size(), kMostVisited));
  }
  return false;
}

class Differ {
 public:
  // Equal computations have no differences, and need matching only for `counterparts`.
  Differ(const Fingerprints& before, const Fingerprints& after, bool matches_equal)
      : old_prints_(before),
        new_prints_(after),
        old_(before.module()),
        new_(after.module()),
        matches_equal_(matches_equal),
        matcher_(before, after),
        counterparts_(new_.instruction_capacity()) {
    enqueue(old_.entry(), new_.entry());
    compare_queued();
    pair_remaining_computations();
    find_moves();
  }

  ModuleDiff take_diff() {
    return {header_changes(old_, new_), std::move(found_), matcher_.work()};
  }
  std::vector<InstructionId> take_counterparts() { return std::move(counterparts_); }

 private:
  using Pair = std::pair<ComputationId, ComputationId>;

  void enqueue(ComputationId before, ComputationId after) {
    if (before && after && queued_.insert({before, after}).second)
      queue_.emplace_back(before, after);
  }

  void compare_queued() {
    while (next_ < queue_.size()) {
      const auto [before, after] = queue_[next_++];
      old_paired_.insert(before);
      new_paired_.insert(after);
      if (matches_equal_ || old_prints_[before] != new_prints_[after]) {
        compare(before, after);
      } else {
        mark_callees(old_, before, old_paired_);
        mark_callees(new_, after, new_paired_);
      }
    }
  }

  static void mark_callees(const Module& module, ComputationId top, IdSet<ComputationId>& paired) {
    for (std::vector<ComputationId> pending = {top}; !pending.empty();) {
      const ComputationId computation = pending.back();
      pending.pop_back();
      for (const InstructionId id : module.instructions(computation)) {
        for (const ComputationId callee : module[id].callees) {
          if (paired.insert(callee)) pending.push_back(callee);
        }
      }
    }
  }

  void compare(ComputationId before, ComputationId after) {
    matcher_.match(before, after);
    for (const InstructionId id : old_.instructions(before)) {
      if (!matcher_.after(id)) note({.before = id});
    }
    for (const InstructionId id : new_.instructions(after)) {
      const InstructionId old = matcher_.before(id);
      if (!old) {
        note({.after = id});
        continue;
      }
      if (!counterparts_[id.index]) counterparts_[id.index] = old;
      if (auto changes = changes_of(old, id); !changes.empty()) note({old, id, std::move(changes)});
      const auto &old_callees = old_[old].callees, &new_callees = new_[id].callees;
      for (size_t i = 0; i < std::min(old_callees.size(), new_callees.size()); ++i) {
        enqueue(old_callees[i], new_callees[i]);
      }
    }
  }

  std::vector<Change> changes_of(InstructionId before, InstructionId after) const {
    const Instruction &old = old_[before], &now = new_[after];
    std::vector<Change> changes;
    if (old_prints_[before].label != new_prints_[after].label ||
        old.parameter_number != now.parameter_number) {
      changes = changes_between(old, now);
    }
    if (old.operands.size() != now.operands.size()) {
      changes.push_back({"operand", "count", absl::StrCat(old.operands.size()),
                         absl::StrCat(now.operands.size())});
    } else {
      for (size_t i = 0; i < old.operands.size(); ++i) {
        if (is_same_edge(old.operands[i], now.operands[i])) continue;
        changes.push_back({"operand", absl::StrCat(i), old_[old.operands[i]].name.str(),
                           new_[now.operands[i]].name.str()});
      }
    }
    if (old.callees.size() != now.callees.size()) {
      changes.push_back(
          {"callee", "count", absl::StrCat(old.callees.size()), absl::StrCat(now.callees.size())});
    }
    if (auto change = control_change(before, after)) changes.push_back(std::move(*change));
    const InstructionId old_root = old_[old_.parent(before)].root;
    if (new_.is_root(after) && !is_same_edge(old_root, after)) {
      changes.push_back({"root", "", old_[old_root].name.str(), now.name.str()});
    }
    return changes;
  }

  bool is_same_edge(InstructionId before, InstructionId after) const {
    const InstructionId kept = matcher_.after(before), was = matcher_.before(after);
    if (kept && was) return kept == after;
    const auto stays = [&](InstructionId id) { return bool(matcher_.after(id)); };
    const auto existed = [&](InstructionId id) { return bool(matcher_.before(id)); };
    return kept ? leads_through_unmatched(new_, after, kept, existed)
                : !was || leads_through_unmatched(old_, before, was, stays);
  }

  std::optional<Change> control_change(InstructionId before, InstructionId after) const {
    const auto old = old_.control_predecessors(before), now = new_.control_predecessors(after);
    if (old.empty() && now.empty()) return std::nullopt;
    absl::flat_hash_set<InstructionId> expected;
    for (const InstructionId id : old) expected.insert(matcher_.after(id));
    if (expected == absl::flat_hash_set<InstructionId>(now.begin(), now.end())) return std::nullopt;
    const auto names = [](const Module& module, auto ids) {
      return absl::StrJoin(ids, ", ", [&](std::string* out, InstructionId id) {
        out->append(module[id].name.view());
      });
    };
    return Change{"control", "", names(old_, old), names(new_, now)};
  }

  void note(Difference difference) {
    if (noted_.insert({difference.before, difference.after}).second) {
      found_.push_back(std::move(difference));
    }
  }

  // Those that nothing calls pair by content or else by name. The rest came or went with a caller.
  void pair_remaining_computations() {
    absl::flat_hash_map<uint64_t, std::vector<ComputationId>> uncalled;
    for (const ComputationId id : old_.computations()) {
      if (!old_paired_.contains(id) && old_.callers(id).empty()) {
        uncalled[old_prints_[id]].push_back(id);
      }
    }
    for (const bool by_content : {true, false}) {
      for (const ComputationId id : new_.computations()) {
        if (new_paired_.contains(id) || !new_.callers(id).empty()) continue;
        std::vector<ComputationId>& equal = uncalled[new_prints_[id]];
        if (by_content && !equal.empty()) {
          enqueue(equal.back(), id);
          equal.pop_back();
        } else if (!by_content) {
          const ComputationId namesake = old_.find_computation(new_[id].name);
          if (namesake && !old_paired_.contains(namesake)) enqueue(namesake, id);
        }
        compare_queued();
      }
    }
    for (const ComputationId computation : old_.computations()) {
      if (old_paired_.contains(computation)) continue;
      for (const InstructionId id : old_.instructions(computation)) note({.before = id});
    }
    for (const ComputationId computation : new_.computations()) {
      if (new_paired_.contains(computation)) continue;
      for (const InstructionId id : new_.instructions(computation)) note({.after = id});
    }
  }

  // One that went and one that came, alone with their label and op_name, are one that was fused,
  // inlined or hoisted.
  void find_moves() {
    absl::flat_hash_map<uint64_t, std::vector<Difference*>> alike;
    for (Difference& difference : found_) {
      const auto [before, after] = std::pair(difference.before, difference.after);
      const Fingerprint& print = after ? new_prints_[after] : old_prints_[before];
      const Opcode opcode = (after ? new_[after] : old_[before]).opcode;
      if ((before && after) || print.op_name == 0 || opcode == Opcode::kParameter) continue;
      alike[mix(print.label, print.op_name)].push_back(&difference);
    }
    for (auto& [key, two] : alike) {
      if (two.size() != 2 || bool(two[0]->after) == bool(two[1]->after)) continue;
      Difference &came = *two[two[0]->after ? 0 : 1], &went = *two[two[0]->after ? 1 : 0];
      const Pair parents(old_.parent(went.before), new_.parent(came.after));
      if (queued_.contains(parents)) continue;
      counterparts_[came.after.index] = came.before = std::exchange(went.before, {});
      came.changes = {{"computation", "", old_[parents.first].name, new_[parents.second].name}};
    }
    std::erase_if(found_, [](const Difference& d) { return !d.before && !d.after; });
  }

  const Fingerprints &old_prints_, &new_prints_;
  const Module &old_, &new_;
  const bool matches_equal_;
  Matcher matcher_;
  std::vector<Pair> queue_;
  size_t next_ = 0;
  absl::flat_hash_set<Pair> queued_;
  IdSet<ComputationId> old_paired_, new_paired_;
  std::vector<Difference> found_;
  absl::flat_hash_set<std::pair<InstructionId, InstructionId>> noted_;
  std::vector<InstructionId> counterparts_;
};

auto with_fingerprints(const Module& before, const Module& after, auto use) {
  constexpr WorkEstimate kHashingAnInstruction(300);
  const Module::SharedRead reading(before);
  std::optional<Fingerprints> old;
  Task hashing(before.instruction_count() * kHashingAnInstruction, [&] { old.emplace(before); });
  const Fingerprints now(after);
  hashing.wait();
  return use(*old, now);
}

}  // namespace

ModuleDiff diff_modules(const Module& before, const Module& after) {
  return with_fingerprints(before, after, [](const Fingerprints& old, const Fingerprints& now) {
    return Differ(old, now, /*matches_equal=*/false).take_diff();
  });
}

std::vector<InstructionId> counterparts(const Module& before, const Module& after) {
  return with_fingerprints(before, after, [](const Fingerprints& old, const Fingerprints& now) {
    return Differ(old, now, /*matches_equal=*/true).take_counterparts();
  });
}

}  // namespace hlod
