#pragma once

#include <memory>
#include <vector>

#include "daemon/workspace/run_passes.h"
#include "ir/core/transaction.h"

namespace hlod {

// Passes at work on one module. Each is a transaction: it runs, what it changed is verified, and it
// is committed or undone. When the session ends, the module and the backlogs are as it found them.
class PassSession {
 public:
  // Remarks, reports and bookmarks go to `result`.
  PassSession(Unit& unit, const PassSettings& settings, PassResult& result);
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
  void transact(const Step& step, PassReport& report);
  PassOutcome call(const Step& step, const PassCall& call, const Transaction& transaction);
  void verify();
  Backlog& backlog_of(const Step& step);

  struct BorrowedBacklog {
    std::shared_ptr<Backlog> backlog;
    ChangeSet as_found;
  };

  Unit& unit_;
  const PassSettings& settings_;
  PassResult& result_;
  Transaction transaction_;
  std::vector<BorrowedBacklog> backlogs_;
};

}  // namespace hlod
