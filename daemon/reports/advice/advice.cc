#include "daemon/reports/advice/advice.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <utility>

#include "daemon/workspace/run_passes.h"
#include "ir/syntax/printer.h"

namespace hlod {

std::vector<Advice> advice_for(Subject& subject, std::optional<int64_t> assumed_trips) {
  Consultation consultation(subject, assumed_trips);
  for (const auto advise : {advise_on_donation, advise_on_unused_donations, advise_on_loop_copies,
                            advise_on_activations, advise_on_constants, advise_on_padding,
                            advise_on_gathers, advise_on_order}) {
    advise(consultation);
  }
  std::stable_sort(consultation.advice.begin(), consultation.advice.end(),
                   [](const Advice& a, const Advice& b) { return a.saves_bytes > b.saves_bytes; });
  return std::move(consultation.advice);
}

Consultation::Consultation(Subject& subject, std::optional<int64_t> assumed_trips)
    : subject(subject),
      module(subject.module()),
      assumed_trips(assumed_trips),
      plan(subject.plan().plan),
      profile(profile_of(plan)) {}

int64_t Consultation::least_saving() const {
  constexpr int64_t kLeastBytes = 64 << 10, kLeastShareOfMemory = 50;
  return std::max(kLeastBytes, profile.total_bytes / kLeastShareOfMemory);
}

HloFile& Consultation::scratch() {
  if (!scratch_) scratch_.emplace(print_module(module));
  return *scratch_;
}

std::unique_ptr<HloFile> Consultation::after_pass(std::string_view name) {
  if (!obstacle_to_passes(*scratch().units().front()).empty()) return nullptr;
  PassResult result =
      run_passes(scratch(), parse_pipeline(name, PassTable::bundled()), {.text = true});
  return result.changed ? std::make_unique<HloFile>(std::move(result.text)) : nullptr;
}

std::string argument_name(const Module& module, InstructionId parameter) {
  const std::string name = absl::StrReplaceAll(op_name(module[parameter]), {{"\\'", "'"}});
  return name.empty() ? module[parameter].name.str() : name;
}

}  // namespace hlod
