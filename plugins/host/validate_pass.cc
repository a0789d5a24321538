#include "plugins/host/validate_pass.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <span>
#include <utility>

#include "analysis/memory/planned_run.h"
#include "ir/eval/validation.h"
#include "support/error.h"

namespace hlod {
namespace {

std::string culprit(const Mismatch& mismatch, const std::vector<Remark>& remarks) {
  absl::flat_hash_map<std::pair<std::string, std::string>, std::string> rule_at;
  for (const Remark& remark : remarks) {
    if (remark.applied) rule_at.try_emplace({remark.computation, remark.instruction}, remark.rule);
  }
  for (const auto& [computation, instruction] : mismatch.rewritten) {
    if (const auto found = rule_at.find(std::pair(computation, instruction));
        found != rule_at.end()) {
      return absl::StrCat("rule '", found->second, "' on '", instruction, "'");
    }
  }
  return mismatch.rewritten.empty() ? "it"
                                    : "its rewrite of '" + mismatch.rewritten[0].instruction + "'";
}

std::string counted(int64_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string summary_of(const Validation& validation) {
  if (validation.whole_runs > 0) {
    return absl::StrCat(
        "the same results on ", counted(validation.whole_runs, "input"),
        validation.devices > 1 ? " across " + counted(validation.devices, "device") : "",
        validation.runs_in_buffers > 0 ? ", and in its buffers" : "");
  }
  if (validation.regions == 0) return "the same operations on the same values";
  return absl::StrCat("the same results in ", counted(validation.regions, "rewritten region"),
                      validation.shrunk_regions > 0
                          ? absl::StrCat(", ", validation.shrunk_regions, " at smaller sizes")
                          : "");
}

std::string list_unchecked(const std::vector<std::string>& unchecked) {
  constexpr size_t kListed = 5;
  std::string text;
  for (size_t i = 0; i < std::min(unchecked.size(), kListed); ++i)
    text += "\n  unchecked: " + unchecked[i];
  if (unchecked.size() > kListed)
    absl::StrAppend(&text, "\n  unchecked: ", unchecked.size() - kListed, " more");
  return text;
}

EntryRunner runner_in_buffers(const Module& module) {
  Analyses analyses(module);
  analyses.update();
  return [&module, plan = plan_as_written(analyses)](std::span<const Literal> arguments,
                                                     EvaluationContext& context) {
    return run_planned(module, plan, arguments, context);
  };
}

}  // namespace

std::string validate_pass(const Module& module, const Transaction& transaction, const Step& step,
                          const std::vector<Remark>& remarks, const PassSettings& settings,
                          bool is_late) {
  const auto fast_math = step.options.find("fast-math");
  const Validation validation =
      validate(module, transaction,
               {.fast_math = fast_math != step.options.end() && fast_math->second == "true",
                .tolerance = settings.tolerance,
                .run_in_buffers = is_late ? runner_in_buffers : nullptr,
                .on_progress = [&](int64_t /*steps*/) {
                  if (settings.cancelled && *settings.cancelled) throw Error("was cancelled");
                }});
  if (validation.mismatch) {
    throw Error(absl::StrCat(culprit(*validation.mismatch, remarks),
                             " changed the results: ", validation.mismatch->description));
  }
  if (validation.unchecked.empty()) return "validated: " + summary_of(validation);
  if (!settings.allow_unchecked) {
    throw Error("not all of its rewrites could be validated; --allow-unchecked accepts that" +
                list_unchecked(validation.unchecked));
  }
  return (validation.regions > 0 ? "partly validated: " + summary_of(validation)
                                 : "not validated") +
         list_unchecked(validation.unchecked);
}

}  // namespace hlod
