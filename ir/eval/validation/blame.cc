#include "ir/eval/validation/blame.h"

#include <algorithm>
#include <array>

#include "ir/verify/verifier.h"
#include "support/reversed.h"

namespace hlod::eval {
namespace {

using Log = std::span<const Transaction::Entry>;

// A rewrite builds what it needs, replaces or changes one instruction, and clears away.
enum class Phase : uint8_t { kBuild, kReplace, kClear, kAny };

struct Edit {
  Phase phase = Phase::kAny;
  InstructionId subject, user;
};

Edit classify(const Transaction::Entry& entry) {
  if (const auto* e = std::get_if<Transaction::OperandSet>(&entry))
    return {Phase::kReplace, e->old, e->id};
  if (const auto* e = std::get_if<Transaction::Updated>(&entry)) return {Phase::kReplace, e->id};
  if (const auto* e = std::get_if<Transaction::Removed>(&entry)) return {Phase::kClear, e->id};
  if (const auto* e = std::get_if<Transaction::ComputationUpdated>(&entry)) {
    return e->old.root ? Edit{Phase::kReplace, e->old.root} : Edit{};
  }
  const bool adds = std::holds_alternative<Transaction::Added>(entry) ||
                    std::holds_alternative<Transaction::ComputationAdded>(entry);
  return {adds ? Phase::kBuild : Phase::kAny};
}

// One update may swap several operands, each the work of another rewrite. That is how the edits of
// a pass in another process arrive.
std::vector<Transaction::Entry> with_operands_set_singly(const Module& module, Log log) {
  std::vector<Transaction::Entry> result;
  IdSet<InstructionId> changes_later;
  for (const Transaction::Entry& entry : reversed(log)) {
    if (const auto* e = std::get_if<Transaction::OperandSet>(&entry)) changes_later.insert(e->id);
    const auto* update = std::get_if<Transaction::Updated>(&entry);
    if (update && changes_later.insert(update->id) && module.contains(update->id) &&
        module[update->id].opcode == update->old.opcode &&
        module[update->id].operands.size() == update->old.operands.size()) {
      for (auto i = static_cast<uint32_t>(update->old.operands.size()); i-- > 0;) {
        const InstructionId old = update->old.operands[i];
        if (old != module[update->id].operands[i])
          result.emplace_back(Transaction::OperandSet{update->id, i, old});
      }
    }
    result.push_back(entry);
  }
  std::ranges::reverse(result);
  return result;
}

// Where in the log each rewrite starts, and the end.
std::vector<size_t> rewrite_boundaries(Log log) {
  std::vector<size_t> boundaries = {0};
  Edit last{Phase::kBuild};
  for (size_t i = 0; i < log.size(); ++i) {
    const Edit edit = classify(log[i]);
    if (edit.phase == Phase::kAny) continue;
    const bool has_other_subject = edit.phase == Phase::kReplace && last.phase == Phase::kReplace &&
                                   edit.subject != last.subject;
    if (edit.phase < last.phase || has_other_subject) boundaries.push_back(i);
    last = edit;
  }
  boundaries.push_back(log.size());
  return boundaries;
}

// Halfway through a larger change, a module may be in no state to run.
bool can_run(const Module& module) {
  for (const ComputationId computation : module.computations()) {
    if (!module[computation].root) return false;
    for (const InstructionId id : module.instructions(computation)) {
      const auto is_earlier = [&](InstructionId operand) {
        return module.parent(operand) == computation && module.precedes(operand, id);
      };
      if (!std::ranges::all_of(module[id].operands, is_earlier)) return false;
    }
  }
  Verifier verifier(module);
  verifier.update();
  return std::ranges::count(verifier.faults(), Severity::kError, &Fault::severity) == 0;
}

std::vector<Mismatch::Name> names_touched(const Snapshot& before, Log edits) {
  std::array<std::vector<InstructionId>, 3> by_likelihood;
  for (const Transaction::Entry& entry : edits) {
    const Edit edit = classify(entry);
    by_likelihood[edit.phase == Phase::kReplace ? 0 : 2].push_back(edit.subject);
    by_likelihood[1].push_back(edit.user);
  }
  const Module& module = before.module();
  std::vector<Mismatch::Name> names;
  IdSet<InstructionId> listed;
  for (const std::vector<InstructionId>& originals : by_likelihood) {
    for (const InstructionId original : originals) {
      const InstructionId id = before.copy_of(original);
      if (id && listed.insert(id))
        names.push_back({module[module.parent(id)].name, module[id].name.str()});
    }
  }
  return names;
}

}  // namespace

std::vector<Mismatch::Name> find_wrong_rewrite(const Module& module, const Transaction& transaction,
                                               absl::FunctionRef<bool(const Snapshot&)> is_wrong) {
  constexpr int kMostProbes = 64;
  const std::vector<Transaction::Entry> entries =
      with_operands_set_singly(module, transaction.log());
  const Log log = entries;
  std::vector<size_t> boundaries = rewrite_boundaries(log);
  size_t right = 0, wrong = boundaries.size() - 1;
  for (int probe = 0; probe < kMostProbes && wrong - right > 1; ++probe) {
    const size_t middle = (right + wrong) / 2;
    const Snapshot state(module, log.subspan(boundaries[middle]));
    if (can_run(state.module())) {
      (is_wrong(state) ? wrong : right) = middle;
    } else {
      boundaries.erase(boundaries.begin() + static_cast<ptrdiff_t>(middle));
      --wrong;
    }
  }
  const Log later = log.subspan(boundaries[right]);
  return names_touched(Snapshot(module, later), later.first(boundaries[wrong] - boundaries[right]));
}

}  // namespace hlod::eval
