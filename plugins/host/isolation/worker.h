// The daemon's side of running users' plugins in other processes.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <optional>
#include <string_view>

#include "ir/core/module.h"
#include "plugins/host/isolation/supervisor.h"
#include "plugins/host/pass.h"
#include "support/io/files.h"
#include "support/record.h"

namespace hlod {

// A process that lives as long as this object.
class Worker {
 public:
  Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  bool is_alive() const;
  // Throws Error if it is cancelled or the worker dies, and then the worker is of no more use.
  ChildResult ask(const RecordWriter& request, const std::atomic<bool>* cancelled);

 private:
  Descriptor channel_;
  pid_t process_ = 0;
};

// Runs passes on one module, in a worker that it keeps up to date. Failures throw Error.
class IsolatedRunner {
 public:
  explicit IsolatedRunner(Module& module) : module_(module) {}

  // Makes the pass's edits to the module, within the caller's transaction.
  PassOutcome run(std::string_view image, const PassCall& call, PassLimits limits,
                  const std::atomic<bool>* cancelled);

 private:
  Module& module_;
  std::optional<Worker> worker_;
  std::optional<ChangeFeed> unsent_;
};

// The passes in a library's bytes. Throws Error if it does not load.
std::vector<PassInfo> describe_isolated(std::string_view image, PassLimits limits,
                                        const std::atomic<bool>* cancelled);

}  // namespace hlod
