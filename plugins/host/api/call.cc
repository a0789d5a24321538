#include "plugins/host/api/call.h"

#include "plugins/host/api/binding.h"
#include "plugins/host/api/run.h"
#include "support/error.h"

namespace hlod {
namespace {

hlod_api make_api() {
  hlod_api api{.size = sizeof(hlod_api)};
  bind_run_functions(api);
  bind_graph_functions(api);
  bind_value_functions(api);
  bind_edit_functions(api);
  bind_analysis_functions(api);
  bind_memory_functions(api);
  bind_guard_functions(api);
  return api;
}

const hlod_api& the_api() {
  static const hlod_api kApi = make_api();
  return kApi;
}

}  // namespace

Run::Run(const Library& library, const PassCall& call, Module& module,
         const Transaction& transaction, AnalysesSource analyses)
    : hlod_run{.api = &the_api()},
      library(library),
      pass(library.pass_named(call.pass)),
      call(call),
      module(module),
      transaction(transaction),
      analyses(std::move(analyses)),
      handles(module, library.element_types()),
      rewriter(module, call.stage, this->analyses),
      hashes(module),
      own_edits(module, ChangeFeed::kFromNow) {
  if (pass.rules.empty()) return;
  for (const RuleInfo& rule : pass.rules) rule_enabled[rule.name] = true;
  for (const std::string& name : split_rule_names(call.options.find(kDisableOption)->second)) {
    rule_enabled.at(name) = false;
  }
}

void Run::fail(std::string cause) {
  failed = 1;
  failure = std::move(cause);
}

void Run::poll() {
  work_before_poll = kWorkBetweenPolls;
  if (hooks.poll) hooks.poll();
}

PassOutcome call_pass(const Library& library, const PassCall& call, Module& module,
                      const Transaction& transaction, AnalysesSource analyses, RunHooks hooks) {
  Run run(library, call, module, transaction, std::move(analyses));
  run.hooks = std::move(hooks);
  library.call(run.pass, &run);
  if (run.failed) throw Error(run.failure);
  // What was refused has to be offered again, although nothing near it may change.
  if (run.rewriter.refusals() > 0) run.outcome.changes_seen = ChangesSeen::kNone;
  if (run.outcome.changes_seen == ChangesSeen::kBacklog && run.own_edits.empty()) {
    run.outcome.changes_seen = ChangesSeen::kOwnEdits;
  }
  return std::move(run.outcome);
}

}  // namespace hlod
