#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "ir/core/diagnostic.h"
#include "ir/core/transaction.h"
#include "plugins/host/api/call.h"
#include "plugins/host/deadline.h"
#include "plugins/host/pass_settings.h"
#include "plugins/host/pipeline.h"
#include "plugins/host/stage.h"
#include "support/attachments.h"

namespace hlod {

// A module to run passes on, and the results that its owner keeps current.
struct PassTarget {
  Module& module;
  Attachments& attachments;  // For what outlasts a session, such as backlogs and workers.
  AnalysesSource analyses;
  std::function<std::vector<Fault>()> faults;  // The verifier's, for the module as it is now.
};

// Passes at work on one module. Each is a transaction: it runs, what it changed is verified and
// checked for safety, and it is committed or undone. When the session ends, the module and the
// backlogs are as it found them.
class PassSession {
 public:
  // Remarks, reports and bookmarks go to `result`.
  PassSession(PassTarget target, const PassSettings& settings, PassResult& result);
  PassSession(const PassSession&) = delete;
  PassSession& operator=(const PassSession&) = delete;
  ~PassSession();

  // Whether it changed the module.
  bool run(const Pipeline& pipeline);
  const Transaction& transaction() const { return transaction_; }
  void leave_bookmarks();

 private:
  bool run_to_fixed_point(const Pipeline& pipeline);
  bool run_pass(const Step& step);
  void transact(const Step& step, const Deadline& deadline, PassReport& report,
                PassFailure::Phase& phase);
  PassOutcome call(const Step& step, const PassCall& call, const Transaction& transaction,
                   const Deadline& deadline);
  void verify();
  Backlog& backlog_of(const Step& step, Stage stage);

  struct BorrowedBacklog {
    std::shared_ptr<Backlog> backlog;
    ChangeSet as_found;
  };

  const PassTarget target_;
  const PassSettings& settings_;
  PassResult& result_;
  Transaction transaction_;
  StageTracker stages_;
  std::vector<BorrowedBacklog> backlogs_;
};

}  // namespace hlod
