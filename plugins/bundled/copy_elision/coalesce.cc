// Picks the copies to try, the costliest first, and carries out the plans that pay.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "hlod/memory.h"
#include "merge_plan.h"
#include "rewrites.h"

namespace hlod::sdk {
namespace {

// Keeps the pass linear where many needed copies hang on one large buffer.
constexpr size_t kWorkForEachValue = 256, kWorkAtLeast = 100'000;

class Coalescer {
 public:
  explicit Coalescer(Context& context)
      : context_(context), scopes_(context.module), buffers_(context.module, scopes_) {}

  void run() {
    std::vector<Instruction> candidates, of_arguments;
    for (const Instruction copy : buffers_.copies()) {
      const ValueId source = buffers_.value_at(copy.operand(0));
      const Buffer& from = buffers_.buffer(buffers_.buffer_of(source));
      const Buffer& to = buffers_.buffer(buffers_.buffer_at(copy));
      if (from.has_constant || to.has_constant) {
        context_.ledger.note(copy, "a constant may not be overwritten or returned");
      } else if (from.is_opaque || to.is_opaque) {
        context_.ledger.note(copy,
                             "its buffer goes to an asynchronous or unknown operation, a view, or "
                             "a computation with several callers");
      } else {
        (buffers_.is_intact_argument(source) ? of_arguments : candidates).push_back(copy);
      }
    }
    // A read that was extracted for one copy may have stood in the way of another.
    do {
      has_extracted_ = false;
      for (const Group& group : groups(candidates)) try_together(group.copies);
      std::erase_if(candidates, [](Instruction copy) { return !copy.exists(); });
    } while (has_extracted_ && !candidates.empty());
    for (const Instruction copy : of_arguments) try_argument(copy);
  }

 private:
  struct Group {
    double bytes = 0;
    std::vector<Instruction> copies;
  };

  // The copies of one scope that are connected through their buffers.
  std::vector<Group> groups(const std::vector<Instruction>& copies) {
    using Key = std::pair<size_t, BufferId>;
    std::map<Key, Key> parents;
    const auto find = [&](Instruction copy, Instruction end) {
      Key key = {scopes_.index_of(copy.parent()), buffers_.buffer_at(end)};
      parents.try_emplace(key, key);
      while (parents[key] != key) key = parents[key] = parents[parents[key]];
      return key;
    };
    for (const Instruction copy : copies) {
      const Key source = find(copy, copy.operand(0));
      parents[find(copy, copy)] = source;
    }
    std::vector<Group> all;
    std::map<Key, size_t> places;
    for (const Instruction copy : copies) {
      const auto [place, is_new] = places.try_emplace(find(copy, copy), all.size());
      if (is_new) {
        const bool is_rare = context_.run_once.contains(copy.parent());
        const double frequency = is_rare ? 0 : scopes_[place->first.first].frequency;
        all.push_back({frequency * static_cast<double>(copy.shape().byte_size()), {}});
      }
      all[place->second].copies.push_back(copy);
    }
    std::ranges::stable_sort(all, [](const Group& a, const Group& b) { return a.bytes > b.bytes; });
    return all;
  }

  // One plan for a whole chain of updates costs no more than one for its last copy.
  void try_together(std::vector<Instruction> copies) {
    std::erase_if(copies, [](Instruction copy) { return !copy.exists(); });
    if (copies.empty() || attempt(copies, MergeMode::kBothEnds)) return;
    if (copies.size() == 1) return try_copy_back(copies[0]);
    const auto middle = copies.begin() + static_cast<std::ptrdiff_t>(copies.size() / 2);
    for (std::vector<Instruction> half :
         {std::vector(copies.begin(), middle), {middle, copies.end()}}) {
      std::erase_if(half, [](Instruction copy) { return !copy.exists(); });
      for (const Group& group : groups(half)) try_together(group.copies);
    }
  }

  void try_copy_back(Instruction copy) {
    const Instruction first = copy.operand(0);
    if (!is_plain_copy(first) || buffers_.buffer_at(first.operand(0)) != buffers_.buffer_at(copy) ||
        buffers_.is_intact_argument(buffers_.value_at(first.operand(0)))) {
      return;
    }
    attempt({copy}, MergeMode::kCopyBack);
  }

  void try_argument(Instruction copy) {
    // Most are written, and an argument's buffer is often large: spare the plan.
    const Buffer& to = buffers_.buffer(buffers_.buffer_at(copy));
    const bool is_updated = std::ranges::any_of(to.scopes, [&](const auto& entry) {
      return entry.second.is_written && scopes_[entry.first].computation != copy.parent();
    });
    if (!is_updated && attempt({copy}, MergeMode::kReadOnly)) return;
    context_.ledger.note(copy, "it keeps an argument from being overwritten or returned");
  }

  bool attempt(Span<Instruction> copies, MergeMode mode) {
    const bool is_affordable =
        work_ + precedence_.work() <= kWorkAtLeast + kWorkForEachValue * buffers_.size();
    MergePlan plan;
    plan.obstacle = "the pass has used up the work that it allows for a module of this size";
    if (is_affordable) plan = plan_merge(context_, scopes_, buffers_, precedence_, copies, mode);
    work_ += plan.work;
    if (plan.obstacle.empty()) {
      carry_out(plan);
      return true;
    }
    if (copies.size() == 1 && mode != MergeMode::kCopyBack) {
      context_.ledger.note(copies[0], plan.obstacle);
    }
    return false;
  }

  void carry_out(const MergePlan& plan) {
    BufferId merged = plan.buffers[0];
    for (const BufferId other : plan.buffers) {
      merged = buffers_.merge(merged, buffers_.buffer_of(other));
    }
    for (const auto& [scope, is_written] : plan.is_written) {
      buffers_.set_written(merged, scope, is_written);
    }
    std::vector<Instruction> rewired;
    for (const MergePlan::Removal& removal : plan.removals) {
      for (const Instruction user : removal.copy.users()) rewired.push_back(user);
      remove(removal, plan);
    }
    // Snapshots first: an extracted read may need one for its index.
    for (const MergePlan::Snapshot& snapshot : plan.snapshots) {
      take(snapshot);
      for (const Read& read : snapshot.reads) rewired.push_back(read.reader);
    }
    for (const MergePlan::Extraction& extraction : plan.extractions) {
      extract(extraction);
      rewired.push_back(extraction.fusion);
    }
    for (const auto& [earlier, later] : plan.edges) ensure_order(earlier, later);
    for (const Instruction step : rewired) {
      if (step.exists() && is_loop_fusion(step)) tidy(step);
    }
  }

  void remove(const MergePlan::Removal& removal, const MergePlan& plan) {
    const Instruction copy = removal.copy;
    const Instruction source = removal.skips_operand ? copy.operand(0).operand(0) : copy.operand(0);
    if (removal.is_moved) context_.ledger.note_moved(copy);
    int64_t& largest = context_.largest_removed[copy.parent()];
    largest = std::max(largest, copy.shape().byte_size());
    context_.ledger.note(copy, plan.extractions.empty()
                                   ? "its two ends share a buffer"
                                   : "what " + plan.extractions[0].fusion.name() +
                                         " needs of the old value is read ahead of the update");
    buffers_.note_removal(buffers_.value_at(copy), buffers_.value_at(source));
    remove_copy(copy, source);
  }

  void extract(const MergePlan::Extraction& extraction) {
    for (const Instruction part : extraction.reads.parts) {
      if (!part.exists()) continue;
      const Instruction read = outline(extraction.fusion, part, "early_read");
      buffers_.collect_reads(read);
      ensure_order(read, extraction.writer);
    }
    has_extracted_ = true;
  }

  void take(const MergePlan::Snapshot& snapshot) {
    const Read& first = snapshot.reads[0];
    const Instruction source = first.reader.operand(first.operand());
    const Instruction copy = Builder(first.reader).shaped(source.shape()).copy(source);
    for (const Read& read : snapshot.reads) {
      const Instruction former = read.reader.operand(read.operand());
      buffers_.forget(buffers_.value_at(former), read);
      read.reader.set_operand(read.operand(), copy);
      ensure_order(former, read.reader);
    }
    buffers_.collect_reads(copy);
    ensure_order(copy, snapshot.writer);
    context_.ledger.note(copy, first.reader.name() + " needs the old value while or after " +
                                   snapshot.writer.name() + " overwrites it");
  }

  // An operand that the fusion no longer uses may be what made it wait.
  static void tidy(Instruction fusion) {
    const std::vector<Instruction> before = fusion.operands();
    tidy_operands(fusion);
    if (fusion.operand_count() == before.size()) return;
    for (const Instruction operand : before) ensure_order(operand, fusion);
  }

  Context& context_;
  const Scopes scopes_;
  Buffers buffers_;
  Precedence precedence_;
  size_t work_ = 0;
  bool has_extracted_ = false;
};

}  // namespace

void coalesce(Context& context) {
  if (std::ranges::none_of(Memory(context.module).steps(Opcode::kCopy), is_plain_copy)) return;
  context.pin_order();
  Coalescer(context).run();
}

}  // namespace hlod::sdk
