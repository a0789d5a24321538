#include "plugins/host/pass_session.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "ir/syntax/printer.h"
#include "plugins/host/api/call.h"
#include "plugins/host/api/net_effect.h"
#include "plugins/host/isolation/worker.h"
#include "plugins/host/reproducer.h"
#include "plugins/host/validate_pass.h"
#include "support/error.h"
#include "support/huge_pages.h"
#include "support/unicode.h"

namespace hlod {
namespace {

constexpr int kMostRounds = 100;
constexpr size_t kQuotedBytes = 400;
constexpr size_t kBytesOfARewrite = 48;

std::string describe(const Module& module, const Fault& fault) {
  if (!fault.where.instruction) return fault.message;
  const std::string text = print_instruction(module, fault.where.instruction, /*percent=*/false);
  return absl::StrCat(fault.message, "\n  ", clipped(text, kQuotedBytes));
}

}  // namespace

PassSession::PassSession(PassTarget target, const PassSettings& settings, PassResult& result)
    : target_(std::move(target)),
      settings_(settings),
      result_(result),
      transaction_(target_.module),
      stages_(target_.module, target_.attachments, target_.analyses, settings.stage) {}

PassSession::~PassSession() {
  transaction_.undo();
  for (auto& [backlog, as_found] : backlogs_) backlog->reset(std::move(as_found));
}

bool PassSession::run(const Pipeline& pipeline) {
  bool changed = false;
  for (const Step& step : pipeline) {
    changed |= step.pass.info ? run_pass(step) : run_to_fixed_point(step.repeated);
  }
  return changed;
}

bool PassSession::run_to_fixed_point(const Pipeline& pipeline) {
  for (int round = 0; round < kMostRounds; ++round) {
    if (!run(pipeline)) return round > 0;
  }
  const auto last = std::find_if(result_.reports.rbegin(), result_.reports.rend(),
                                 [](const PassReport& report) { return report.changed; });
  throw Error(absl::StrCat("no fixed point after ", kMostRounds, " rounds: pass '", last->pass,
                           "' still changes the module"));
}

bool PassSession::run_pass(const Step& step) {
  const auto is_cancelled = [&] { return settings_.cancelled && *settings_.cancelled; };
  PassReport report{.pass = step.pass.info->name};
  const Deadline deadline(settings_.limits, settings_.cancelled);
  PassFailure::Phase phase = PassFailure::kRunning;
  try {
    if (is_cancelled()) throw Error("was cancelled");
    transact(step, deadline, report, phase);
  } catch (const Error& error) {
    std::string message = absl::StrCat("pass '", report.pass, "' failed: ", error.what());
    if (settings_.saves_reproducer && !is_cancelled()) {
      message += "\n" + leave_reproducer(target_.module, step, settings_);
    }
    throw PassFailure(message, report.pass, phase);
  }
  report.seconds = deadline.seconds();
  result_.reports.push_back(std::move(report));
  return result_.reports.back().changed;
}

void PassSession::transact(const Step& step, const Deadline& deadline, PassReport& report,
                           PassFailure::Phase& phase) {
  const Stage stage = stages_.current();
  Backlog& backlog = backlog_of(step, stage);
  const PassCall request{
      step.pass.info->name, step.options,     stage, settings_.remarks || settings_.validate,
      settings_.validate,   backlog.current()};
  ChangeFeed own_edits(target_.module, ChangeFeed::kFromNow);
  // A first run rewrites much of the module as a rule, and a later one little.
  const size_t rewritten = request.backlog.everything ? target_.module.instruction_count() : 0;
  const HeapForecast heap(rewritten * kBytesOfARewrite);
  Transaction transaction(target_.module);
  if (rewritten > 0) transaction.expect_many_entries();
  PassOutcome outcome = call(step, request, transaction, deadline);
  report.changed = has_net_effect(target_.module, transaction.log());
  if (report.changed) {
    phase = PassFailure::kVerifying;
    verify();
    phase = PassFailure::kCheckingSafety;
    const std::string hazard = stages_.hazard_of_change();
    // A wrong value says more than a missing copy, so it is reported first.
    phase = PassFailure::kValidating;
    if (settings_.validate) {
      report.verdict = validate_pass(target_.module, transaction, step, outcome.remarks, settings_,
                                     hazard.empty() && stages_.is_runnable());
    }
    phase = PassFailure::kCheckingSafety;
    if (!hazard.empty()) throw Error(hazard);
    transaction.commit();
  } else {
    transaction.undo();
  }

  if (outcome.changes_seen == ChangesSeen::kOwnEdits) backlog.reset();
  if (outcome.changes_seen == ChangesSeen::kBacklog) backlog.reset(own_edits.take());
  report.log = std::move(outcome.log);
  if (!settings_.remarks) return;
  if (result_.remarks.empty()) result_.remarks.reserve(outcome.remarks.size());
  for (Remark& remark : outcome.remarks) result_.remarks.push_back({std::move(remark)});
}

PassOutcome PassSession::call(const Step& step, const PassCall& call,
                              const Transaction& transaction, const Deadline& deadline) {
  const Plugin& plugin = *step.pass.plugin;
  if (plugin.is_bundled()) {
    return call_pass(*plugin.library, call, target_.module, transaction, target_.analyses,
                     {.poll = [&] { deadline.check(); }});
  }
  auto& runner = target_.attachments.get<IsolatedRunner>(target_.module);
  return runner.run(plugin.image, call, settings_.limits, settings_.cancelled);
}

void PassSession::verify() {
  const Module& module = target_.module;
  std::vector<Fault> faults = target_.faults();
  std::erase_if(faults, [](const Fault& fault) { return fault.severity != Severity::kError; });
  if (faults.empty()) return;
  const auto place = [&](const Fault& fault) {
    const InstructionId id = fault.where.instruction;
    return std::tuple(!id, id ? module.order(module.parent(id)) : 0, id ? module.order(id) : 0,
                      std::string_view(fault.message));
  };
  throw Error("left invalid HLO: " + describe(module, std::ranges::min(faults, {}, place)));
}

Backlog& PassSession::backlog_of(const Step& step, Stage stage) {
  const std::string key =
      absl::StrCat(step.text(), " ", step.pass.plugin->version, " ", static_cast<int>(stage));
  const std::shared_ptr<Backlog> backlog =
      target_.attachments.get<Backlogs>(target_.module).of(key);
  if (std::ranges::count(backlogs_, backlog, &BorrowedBacklog::backlog) == 0) {
    backlogs_.push_back({backlog, backlog->current()});
  }
  return *backlog;
}

void PassSession::leave_bookmarks() {
  for (const auto& [backlog, as_found] : backlogs_) {
    if (auto bookmark = backlog->bookmark())
      result_.bookmarks.emplace_back(backlog, *std::move(bookmark));
  }
}

}  // namespace hlod
