#include "analysis/compare/matcher.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include "analysis/compare/aspects.h"

namespace hlod {
namespace {

// The same opcode and one edge in common, or the same shape and two.
constexpr int kEnoughEvidence = 7;
constexpr int kEdgeInCommon = 4, kEdgeInConflict = -5;
// Of a wide tuple or a value with many users, so many edges speak for all.
constexpr size_t kEdgesWeighed = 4;

template <uint64_t Fingerprint::*kPart>
uint64_t part(const Instruction& /*instruction*/, const Fingerprint& fingerprint) {
  return fingerprint.*kPart;
}

uint64_t label_and_op_name(const Instruction& /*instruction*/, const Fingerprint& fingerprint) {
  return fingerprint.op_name == 0 ? 0 : mix(fingerprint.label, fingerprint.op_name);
}

uint64_t opcode_and_op_name(const Instruction& instruction, const Fingerprint& fingerprint) {
  return mix(static_cast<uint64_t>(instruction.opcode), fingerprint.op_name);
}

uint64_t opcode_and_number(const Instruction& instruction, const Fingerprint& /*fingerprint*/) {
  return mix(static_cast<uint64_t>(instruction.opcode), instruction.parameter_number);
}

uint64_t shape_alone(const Instruction& instruction, const Fingerprint& /*fingerprint*/) {
  return instruction.shape.hash();
}

constexpr std::array kSeedKeys = {part<&Fingerprint::inputs>, part<&Fingerprint::outputs>,
                                  part<&Fingerprint::context>};
// From the most telling to the least.
constexpr std::array kAllKeys = {part<&Fingerprint::context>, part<&Fingerprint::outputs>,
                                 label_and_op_name,           part<&Fingerprint::near_users>,
                                 part<&Fingerprint::users>,   part<&Fingerprint::operation>,
                                 part<&Fingerprint::label>,   opcode_and_op_name,
                                 opcode_and_number,           shape_alone};

template <typename List>
auto first_edges(const List& list) {
  return std::span(list.begin(), std::min(list.size(), kEdgesWeighed));
}

}  // namespace

Matcher::Side::Side(const Fingerprints& fingerprints)
    : fingerprints(fingerprints),
      module(fingerprints.module()),
      partners(module.instruction_capacity()) {}

std::vector<Use> Matcher::Side::unmatched_uses(InstructionId id) const {
  std::vector<Use> uses;
  for (const Use use : module.uses(id)) {
    if (!partners[use.user.index]) uses.push_back(use);
  }
  return uses;
}

std::vector<Use> Matcher::Side::unmatched_operands(InstructionId id) const {
  std::vector<Use> operands;
  for (const InstructionId operand : module[id].operands) {
    if (!partners[operand.index]) operands.push_back({operand});
  }
  return operands;
}

std::vector<Use> Matcher::Side::unmatched_in(ComputationId id) const {
  std::vector<Use> all;
  for (const InstructionId instruction : module.instructions(id)) {
    if (!partners[instruction.index]) all.push_back({instruction});
  }
  return all;
}

Matcher::Matcher(const Fingerprints& before, const Fingerprints& after)
    : before_(before), after_(after) {}

void Matcher::match(ComputationId before, ComputationId after) {
  for (const InstructionId id : before_.module.instructions(before))
    before_.partners[id.index] = {};
  for (const InstructionId id : after_.module.instructions(after)) after_.partners[id.index] = {};
  propose(before_.module[before].root, after_.module[after].root);
  for (const std::span<const Key> keys : {std::span<const Key>(kSeedKeys), {kAllKeys}}) {
    propose_unique(before_.unmatched_in(before), after_.unmatched_in(after), keys);
    accept_proposals();
  }
  // What is left is symmetric, or new.
  for (const Key key : {part<&Fingerprint::context>, part<&Fingerprint::inputs>, label_and_op_name,
                        part<&Fingerprint::label>}) {
    pair_in_order(before, after, key);
  }
}

int Matcher::evidence_for(InstructionId before, InstructionId after) {
  ++work_;
  return likeness(before, after) + evidence_of_edges(before, after);
}

int Matcher::likeness(InstructionId before, InstructionId after) const {
  const Instruction &old = before_.module[before], &now = after_.module[after];
  const Fingerprint &a = before_.fingerprints[before], &b = after_.fingerprints[after];
  // Without edges on a side, that side's fingerprint says no more than the label.
  const bool has_inputs = !old.operands.empty() || old.parameter_number >= 0;
  const bool has_users = !before_.module.uses(before).empty();
  const bool is_named_alike = a.op_name != 0 && a.op_name == b.op_name;
  const std::pair<bool, int> signs[] = {
      {a.context == b.context, 100},
      {has_inputs && a.inputs == b.inputs, 12},
      {has_users && a.outputs == b.outputs, 12},
      {has_users && a.near_users == b.near_users, 4},
      {is_named_alike, 5},
      {a.operation == b.operation, 1},
      {a.label == b.label, 5},
      {old.opcode == now.opcode, 3},
      // A wide tuple is weighed for each of its elements, and its shape is slow to compare.
      {old.shape.hash() == now.shape.hash(), 2},
      {old.parameter_number >= 0 && old.parameter_number == now.parameter_number, kEdgeInCommon},
      // A parameter is known by its number, unless it has the name of an argument.
      {old.opcode == now.opcode && old.parameter_number != now.parameter_number && !is_named_alike,
       -12},
      {before_.module.is_root(before) && after_.module.is_root(after), kEdgeInCommon},
  };
  int sum = 0;
  for (const auto& [holds, weight] : signs) sum += holds ? weight : 0;
  return sum;
}

int Matcher::evidence_of_edges(InstructionId before, InstructionId after) const {
  const auto has_operand = [](const Side& side, InstructionId id, size_t i, InstructionId operand) {
    return i < side.module[id].operands.size() && side.module[id].operands[i] == operand;
  };
  // An edge counts once its other end has a partner.
  const auto from = [&](const Side& own, InstructionId id, const Side& other, InstructionId rival) {
    int sum = 0;
    size_t i = 0;
    for (const InstructionId operand : first_edges(own.module[id].operands)) {
      if (const InstructionId partner = own.partners[operand.index]) {
        sum += has_operand(other, rival, i, partner) ? kEdgeInCommon : kEdgeInConflict;
      }
      ++i;
    }
    for (const Use use : first_edges(own.module.uses(id))) {
      if (const InstructionId partner = own.partners[use.user.index]) {
        sum += has_operand(other, partner, use.index, rival) ? kEdgeInCommon : kEdgeInConflict;
      }
    }
    return sum;
  };
  return (from(before_, before, after_, after) + from(after_, after, before_, before)) / 2;
}

void Matcher::propose(InstructionId before, InstructionId after) {
  if (this->after(before) || this->before(after)) return;
  const int evidence = evidence_for(before, after);
  if (evidence >= kEnoughEvidence) proposals_.push({evidence, before, after});
}

// Candidates that share a key with just one other, on the other side, at the same operand index.
void Matcher::propose_unique(std::vector<Use> before, std::vector<Use> after,
                             std::span<const Key> keys) {
  if (before.size() == 1 && after.size() == 1) return propose(before[0].user, after[0].user);
  std::vector<std::pair<uint64_t, Use*>> sorted;
  for (const Key key : keys) {
    if (before.empty() || after.empty()) return;
    sorted.clear();
    for (const bool is_after : {false, true}) {
      const Side& side = is_after ? after_ : before_;
      for (Use& use : is_after ? after : before) {
        const uint64_t hash = key(side.module[use.user], side.fingerprints[use.user]);
        if (hash != 0) sorted.emplace_back(mix(hash, use.index) << 1 | (is_after ? 1 : 0), &use);
      }
    }
    std::sort(sorted.begin(), sorted.end());
    for (size_t first = 0, end = 0; first < sorted.size(); first = end) {
      while (end < sorted.size() && sorted[end].first >> 1 == sorted[first].first >> 1) ++end;
      if (end - first != 2 || sorted[first].first == sorted[first + 1].first) continue;
      propose(std::exchange(sorted[first].second->user, {}),
              std::exchange(sorted[first + 1].second->user, {}));
    }
    for (std::vector<Use>* list : {&before, &after}) {
      std::erase_if(*list, [](Use use) { return !use.user; });
    }
  }
}

void Matcher::propose_operands(InstructionId before, InstructionId after) {
  const auto &old = before_.module[before].operands, &now = after_.module[after].operands;
  if (old.size() != now.size()) {
    return propose_unique(before_.unmatched_operands(before), after_.unmatched_operands(after),
                          kAllKeys);
  }
  for (size_t i = 0; i < old.size(); ++i) {
    propose(old[i], now[i]);
    if (before_.fingerprints[old[i]].label == after_.fingerprints[now[i]].label) continue;
    // One may have been put on the edge, or taken off it.
    for (const InstructionId x : first_edges(after_.module[now[i]].operands)) propose(old[i], x);
    for (const InstructionId x : first_edges(before_.module[old[i]].operands)) propose(x, now[i]);
  }
}

void Matcher::accept_proposals() {
  while (!proposals_.empty()) {
    const auto [evidence, old, now] = proposals_.top();
    proposals_.pop();
    if (after(old) || before(now)) continue;
    if (evidence_for(old, now) < evidence) {  // Pairs taken since then speak against it.
      propose(old, now);
      continue;
    }
    before_.partners[old.index] = now;
    after_.partners[now.index] = old;
    propose_operands(old, now);
    propose_unique(before_.unmatched_uses(old), after_.unmatched_uses(now), kAllKeys);
  }
}

// One pair at a time, so that its neighbours follow it and the two sides stay consistent.
void Matcher::pair_in_order(ComputationId before, ComputationId after, Key key) {
  const auto key_of = [&](const Side& side, InstructionId id, bool is_before) {
    uint64_t hash = key(side.module[id], side.fingerprints[id]);
    if (hash == 0) return hash;
    for (const InstructionId operand : side.module[id].operands) {
      const InstructionId partner = side.partners[operand.index];
      hash = mix(hash, partner && is_before ? operand.index : partner.index);
    }
    return hash;
  };
  absl::flat_hash_map<uint64_t, std::deque<InstructionId>> waiting;
  for (const Use use : after_.unmatched_in(after)) {
    waiting[key_of(after_, use.user, false)].push_back(use.user);
  }
  waiting.erase(0);
  std::vector<std::pair<InstructionId, uint64_t>> left;
  for (const Use use : before_.unmatched_in(before)) {
    left.emplace_back(use.user, key_of(before_, use.user, true));
  }
  for (const auto& [old, hash] : left) {
    const auto found = waiting.find(hash);
    if (found == waiting.end()) continue;
    std::deque<InstructionId>& candidates = found->second;
    while (!candidates.empty() && this->before(candidates.front())) candidates.pop_front();
    if (candidates.empty()) continue;
    propose(old, candidates.front());
    accept_proposals();
  }
}

}  // namespace hlod
