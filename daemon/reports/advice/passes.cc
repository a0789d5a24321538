// What the passes of `hlod.jax.optimize` would gain, found by running them.
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/memory/copy_keeper.h"
#include "daemon/reports/advice/advice.h"
#include "daemon/reports/amounts.h"
#include "daemon/reports/byte_sizes.h"

namespace hlod {
namespace {

bool is_repeated_and_avoidable(const Copy& copy) {
  return (copy.executions > 1 || !copy.executions_known) &&
         copy.reason != CopyReason::kChangesLayout &&
         copy.reason != CopyReason::kChangesMemorySpace;
}

// By where it comes from in Python, which outlasts a pass, and by its shape.
using CopyOrigin = std::pair<std::string, std::string>;

struct LoopCopies {
  Copy costliest;
  int64_t bytes = 0;
};

std::map<CopyOrigin, LoopCopies> loop_copies(Subject& subject, std::optional<int64_t> trips) {
  std::map<CopyOrigin, LoopCopies> found;
  Unit& unit = subject.unit();
  for (const Copy& copy : kept<CopyKeeper>(unit, trips)->copies(unit.analyses())) {
    if (!is_repeated_and_avoidable(copy)) continue;
    const auto& source = subject.attribution().source_of(copy.site.instruction);
    const CopyOrigin origin(source ? source->file + ":" + source->function : "", copy.shape.text());
    LoopCopies& group = found.try_emplace(origin, LoopCopies{copy}).first->second;
    group.bytes = add_bytes(group.bytes, to_amount(copy.total_bytes()));
  }
  return found;
}

std::string python_line(Subject& subject, InstructionId id) {
  const auto& source = subject.attribution().source_of(id);
  if (!source) return subject.mention(id);
  return absl::StrCat(subject.module()[id].name.str(), " (", source->file, ":", source->line, ")");
}

}  // namespace

void advise_on_loop_copies(Consultation& consultation) {
  Subject& subject = consultation.subject;
  std::map<CopyOrigin, LoopCopies> before = loop_copies(subject, consultation.assumed_trips), after;
  // A counter or a small carry costs less to copy than to think about.
  constexpr int64_t kLeastCopyBytes = 4 << 10;
  std::erase_if(before, [&](const auto& entry) {
    const auto& [costliest, bytes] = entry.second;
    return costliest.shape.byte_size() < kLeastCopyBytes ||
           (costliest.executions_known && bytes < consultation.least_saving());
  });
  if (before.empty()) return;
  if (const auto optimized = consultation.after_pass("copy-elision")) {
    Subject changed(*optimized->units().front());
    after = loop_copies(changed, consultation.assumed_trips);
  } else {
    after = before;
  }
  for (const auto& [origin, group] : before) {
    const Copy& copy = group.costliest;
    const int64_t removed = group.bytes - std::min(group.bytes, after[origin].bytes);
    std::string text = absl::StrCat(
        "A loop copies its state ", copy.shape.text_without_layout(),
        copy.reason == CopyReason::kNotNeeded ? " in every step, which is " : " in every step: ",
        explain(consultation.module, copy,
                [&](InstructionId id) { return python_line(subject, id); }),
        ". ");
    if (!copy.is_written()) {
      text +=
          "XLA has yet to insert this copy; advice on the compiled module says whether "
          "copy-elision removes it.";
    } else if (removed == 0) {
      text +=
          "copy-elision would not remove it. Have each step read all that it needs of the old "
          "value before it updates that.";
    } else {
      absl::StrAppend(&text, "copy-elision removes ",
                      removed == group.bytes ? "it" : "part of that",
                      ": compile inside `with hlod.jax.optimize():`.");
    }
    if (!copy.executions_known) text += " The saving is for one step of a loop of unknown length.";
    consultation.advice.push_back({.kind = "loop-copy",
                                   .summary = "the loop copies its state",
                                   .text = std::move(text),
                                   .saves_bytes = removed > 0 ? removed : group.bytes,
                                   .saving = Advice::kCopying,
                                   .instruction = copy.site.instruction});
  }
}

void advise_on_order(Consultation& consultation) {
  const int64_t temporaries = consultation.profile.temporary_bytes;
  if (!consultation.module.header().is_scheduled || temporaries < consultation.least_saving())
    return;
  const auto reordered = consultation.after_pass("memory-schedule");
  if (!reordered) return;
  // Our plan for both, so that only the order differs.
  const auto planned = [](HloFile& file) {
    return totals_of(plan_memory(file.units().front()->analyses())).temporary_bytes;
  };
  const int64_t saving =
      std::min(planned(consultation.scratch()), temporaries) - planned(*reordered);
  if (saving < consultation.least_saving()) return;
  consultation.advice.push_back(
      {.kind = "better-order",
       .summary = "another order needs less memory",
       .text = absl::StrCat("Another order of the same operations needs ",
                            size_text(temporaries - saving), " of temporaries in place of ",
                            size_text(temporaries),
                            ". On the CPU, compile inside `with hlod.jax.optimize():`, which runs "
                            "memory-schedule."),
       .saves_bytes = saving});
}

}  // namespace hlod
