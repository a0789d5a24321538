#include "merge_plan.h"

#include <algorithm>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "versions.h"

namespace hlod::sdk {
namespace {

using Reads = std::span<const Version::Reader>;

class MergePlanner {
 public:
  MergePlanner(const Context& context, const Scopes& scopes, Buffers& buffers,
               Precedence& precedence, MergeMode mode)
      : context_(context),
        scopes_(scopes),
        buffers_(buffers),
        precedence_(precedence),
        mode_(mode) {}

  MergePlan run(Span<Instruction> copies) {
    first_ = copies[0];
    for (const Instruction copy : copies) {
      add_member(buffers_.buffer_at(copy));
      if (mode_ != MergeMode::kCopyBack) add_member(buffers_.buffer_at(copy.operand(0)));
    }
    find_shared_scopes();
    // Callees first. Examining one may add its caller.
    for (auto scope = shared_.begin(); scope != shared_.end() && is_possible(); ++scope) {
      examine(scope->first, scope->second);
    }
    if (is_possible()) weigh();
    precedence_.withdraw();
    return std::move(plan_);
  }

 private:
  bool is_possible() const { return plan_.obstacle.empty(); }
  void refuse(std::string why) {
    if (is_possible()) plan_.obstacle = std::move(why);
  }

  void add_member(BufferId id) {
    if (members_.insert(id).second) plan_.buffers.push_back(id);
  }

  // A scope with just one of the buffers is as safe as it was. The widest buffer is not walked.
  void find_shared_scopes() {
    widest_ = std::ranges::max(plan_.buffers, {},
                               [&](BufferId id) { return buffers_.buffer(id).scopes.size(); });
    for (const BufferId id : plan_.buffers) {
      if (id == widest_) continue;
      for (const auto& [scope, presence] : buffers_.buffer(id).scopes) {
        others_[scope].push_back(&presence);
        ++plan_.work;
      }
    }
    for (const auto& entry : others_) {
      Presences all = presences_in(entry.first);
      if (all.size() > 1) shared_[entry.first] = std::move(all);
    }
    const size_t home = scopes_.index_of(first_.parent());
    shared_[home] = presences_in(home);
  }

  using Presences = std::vector<const Presence*>;
  Presences presences_in(size_t scope) const {
    Presences all;
    if (const auto some = others_.find(scope); some != others_.end()) all = some->second;
    const auto& wide = buffers_.buffer(widest_).scopes;
    if (const auto own = wide.find(scope); own != wide.end()) all.push_back(&own->second);
    return all;
  }

  bool is_written_in(size_t scope) const {
    const auto examined = plan_.is_written.find(scope);
    if (examined != plan_.is_written.end()) return examined->second;
    return std::ranges::any_of(presences_in(scope), &Presence::is_written);
  }

  bool callee_writes(Instruction step) const {
    for (size_t i = 0; i < step.callee_count(); ++i) {
      if (is_written_in(scopes_.index_of(step.callee(i)))) return true;
    }
    return false;
  }

  ValueId replacement(Instruction step) const {
    if (mode_ == MergeMode::kCopyBack) {
      return step == first_ ? buffers_.value_at(step.operand(0).operand(0)) : kNoValue;
    }
    if (!is_plain_copy(step) || !members_.contains(buffers_.buffer_at(step))) return kNoValue;
    const ValueId source = buffers_.value_at(step.operand(0));
    if (!members_.contains(buffers_.buffer_of(source))) return kNoValue;
    return buffers_.is_intact_argument(source) && step != first_ ? kNoValue : source;
  }

  void examine(size_t index, const Presences& presences) {
    std::vector<ValueId> values;
    for (const Presence* presence : presences) {
      for (const ValueId id : presence->values) {
        const Value& value = buffers_.value(id);
        plan_.work += 1 + value.reads.size();
        if (!value.step.exists()) continue;
        values.push_back(id);
        if (replacement(value.step) == kNoValue) continue;
        plan_.removals.push_back({value.step, mode_ == MergeMode::kCopyBack});
      }
    }
    std::ranges::sort(values);
    const Versions versions =
        find_versions(buffers_, values,
                      {[&](Instruction step) { return replacement(step); },
                       [&](Instruction step) { return callee_writes(step); }});
    if (!versions.conflict.empty()) return refuse(versions.conflict);
    const bool is_written = plan_.is_written[index] = versions.in_order.size() > 1;
    check_scope(scopes_[index], values, is_written);
    order(versions.in_order);

    // The caller relies on whether its callee writes.
    const Instruction caller = scopes_[index].caller;
    const auto agrees = [&](const Presence* one) { return one->is_written == is_written; };
    if (!caller || std::ranges::all_of(presences, agrees)) return;
    const size_t outer = scopes_.index_of(caller.parent());
    if (Presences all = presences_in(outer); !all.empty())
      shared_.try_emplace(outer, std::move(all));
  }

  void check_scope(const Scope& scope, const std::vector<ValueId>& values, bool is_written) {
    const auto arguments = std::ranges::count(values, Value::kArgument,
                                              [&](ValueId id) { return buffers_.value(id).kind; });
    if (scope.is_condition() && arguments > 0 && is_written) {
      refuse("a loop's condition may not overwrite the state");
    }
    const bool is_entry = scope.computation.is_entry();
    if (is_entry && arguments > 1) refuse("two arguments would lie in one buffer");
    if (mode_ != MergeMode::kReadOnly) return;
    const bool is_output =
        is_entry && std::ranges::any_of(values, [&](ValueId id) {
          return std::ranges::count(buffers_.value(id).reads, Read::kReturned, &Read::kind) > 0;
        });
    if (is_written || is_output) refuse("an argument would be overwritten or returned");
  }

  bool add_edge(Instruction earlier, Instruction later) {
    if (!precedence_.propose(earlier, later)) return false;
    plan_.edges.emplace_back(earlier, later);
    return true;
  }

  // Each version is written after the one before it, and after all that reads that one.
  void order(const std::vector<Version>& versions) {
    for (size_t i = 2; i < versions.size() && is_possible(); ++i) {
      if (add_edge(versions[i - 1].writer, versions[i].writer)) continue;
      refuse(versions[i].writer.name() + " would have to run both before and after " +
             versions[i - 1].writer.name());
    }
    for (size_t i = 0; i < versions.size() && is_possible(); ++i) {
      const Instruction writer = i + 1 < versions.size() ? versions[i + 1].writer : Instruction{};
      std::vector<Version::Reader> reads = versions[i].reads;
      std::ranges::stable_sort(reads, [](const Read& a, const Read& b) {
        return a.reader != b.reader && a.reader.precedes(b.reader);
      });
      first_snapshot_ = plan_.snapshots.size();
      for (size_t begin = 0, end = 0; begin < reads.size(); begin = end) {
        while (end < reads.size() && reads[end].reader == reads[begin].reader) ++end;
        const Reads of_one = Reads(reads).subspan(begin, end - begin);
        check_repeated_operand(of_one);
        if (writer) protect(of_one, writer);
      }
    }
  }

  Instruction future_operand(const Read& read) const {
    Instruction operand = read.reader.operand(read.operand());
    while (replacement(operand) != kNoValue) {
      operand = mode_ == MergeMode::kCopyBack ? operand.operand(0).operand(0) : operand.operand(0);
    }
    return operand;
  }

  // XLA lets a fusion overwrite an operand that one of its parameters reads elementwise, whatever
  // the others do. So values that become one must also become one parameter.
  void check_repeated_operand(Reads reads) {
    const Instruction reader = reads[0].reader;
    if (reads.size() < 2 || !reader.is(Opcode::kFusion)) return;
    const Version::Reader* first = nullptr;
    for (const Version::Reader& read : reads) {
      if (!read.is_current()) continue;
      if (!first) first = &read;
      if (read.value == first->value) continue;
      if (is_loop_fusion(reader) && future_operand(read) == future_operand(*first)) continue;
      if (reader.shape().is_array() && reader.shape().byte_size() != first_.shape().byte_size()) {
        continue;
      }
      refuse(reader.name() + " would get one buffer as two operands");
    }
  }

  // One reader of a version, against the step that overwrites it.
  void protect(Reads reads, Instruction writer) {
    const Instruction reader = reads[0].reader;
    const auto is_elementwise = [](const Read& read) { return read.kind == Read::kElementwise; };
    if (reader == writer ? std::ranges::all_of(reads, is_elementwise) : add_edge(reader, writer)) {
      return;
    }
    std::vector<Read> late;
    for (const Read& read : reads) {
      const bool is_taken = read.kind == Read::kUpdated || read.kind == Read::kPassed;
      if ((is_taken && reader == writer) || !read.is_current()) continue;
      if (is_taken || reader.is(Opcode::kCopy) ||
          !reader.operand(read.operand()).shape().is_array()) {
        return refuse(too_late(reader, writer));
      }
      late.push_back(read);
    }
    if (late.empty() || extract(late, writer)) return;
    for (const Read& read : late) snapshot(read, writer);
  }

  static std::string too_late(Instruction reader, Instruction writer) {
    if (reader == writer) return writer.name() + " reads the value that it would overwrite";
    return reader.name() + " needs the old value after " + writer.name() + " has run";
  }

  bool extract(const std::vector<Read>& reads, Instruction writer) {
    const Instruction fusion = reads[0].reader;
    if (!is_loop_fusion(fusion) || first_.shape().byte_size() < context_.min_bytes ||
        !context_.module.rule_enabled(kExtractReads)) {
      return false;
    }
    std::vector<Instruction> parameters;
    for (const Read& read : reads) parameters.push_back(read.parameter);
    std::optional<SmallReads> small = small_reads(fusion, parameters);
    if (!small || 2 * small->bytes > first_.shape().byte_size()) return false;
    const size_t before = precedence_.proposal_count();
    for (const Instruction input : small->inputs) {
      if (precedence_.propose(input, writer)) continue;
      precedence_.withdraw(before);
      return false;
    }
    plan_.extractions.push_back({fusion, writer, std::move(*small)});
    return true;
  }

  void snapshot(const Read& read, Instruction writer) {
    const auto source = [](const Read& of) { return of.reader.operand(of.operand()); };
    for (MergePlan::Snapshot& known : std::span(plan_.snapshots).subspan(first_snapshot_)) {
      const Instruction shared = source(known.reads[0]);
      if (shared.shape() == source(read).shape() && precedence_.propose(shared, read.reader)) {
        return known.reads.push_back(read);
      }
    }
    if (!precedence_.propose(source(read), writer)) return refuse(too_late(read.reader, writer));
    plan_.snapshots.push_back({writer, {read}});
  }

  // A snapshot has to take the place of a copy that runs whenever it does. Extracted reads may cost
  // half of what is then left.
  void weigh() {
    std::unordered_map<Computation, std::vector<MergePlan::Removal*>> unspent;
    for (MergePlan::Removal& removal : plan_.removals) {
      unspent[removal.copy.parent()].push_back(&removal);
    }
    for (const MergePlan::Snapshot& snapshot : plan_.snapshots) {
      const Scope* scope = &scope_of(snapshot.writer);
      while (unspent[scope->computation].empty() && scope->caller && !scope->is_repeated()) {
        scope = &scope_of(scope->caller);
      }
      std::vector<MergePlan::Removal*>& payers = unspent[scope->computation];
      if (payers.empty() || plan_.removals.size() <= plan_.snapshots.size()) {
        return refuse(too_late(snapshot.reads[0].reader, snapshot.writer));
      }
      payers.back()->is_moved = true;
      payers.pop_back();
    }
    double balance = 0;
    for (const MergePlan::Removal& removal : plan_.removals) {
      if (!removal.is_moved) balance += bytes_in_all(removal.copy, first_.shape().byte_size());
    }
    for (const MergePlan::Extraction& extraction : plan_.extractions) {
      balance -= 2 * bytes_in_all(extraction.fusion, extraction.reads.bytes);
    }
    if (balance < 0) refuse("reading the old value ahead of its update would cost as much");
  }

  const Scope& scope_of(Instruction step) const { return scopes_[scopes_.index_of(step.parent())]; }
  double bytes_in_all(Instruction step, int64_t bytes) const {
    return scope_of(step).frequency * static_cast<double>(bytes);
  }

  const Context& context_;
  const Scopes& scopes_;
  Buffers& buffers_;
  Precedence& precedence_;
  const MergeMode mode_;

  Instruction first_;
  std::unordered_set<BufferId> members_;
  BufferId widest_ = kNoValue;
  std::map<size_t, Presences> others_, shared_;
  size_t first_snapshot_ = 0;  // Of the version at hand.
  MergePlan plan_;
};

}  // namespace

MergePlan plan_merge(const Context& context, const Scopes& scopes, Buffers& buffers,
                     Precedence& precedence, Span<Instruction> copies, MergeMode mode) {
  return MergePlanner(context, scopes, buffers, precedence, mode).run(copies);
}

}  // namespace hlod::sdk
