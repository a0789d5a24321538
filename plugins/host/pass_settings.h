// What a caller asks of a pipeline's run, and what it gets back.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/document/document.h"
#include "plugins/host/backlog.h"
#include "plugins/host/isolation/limits.h"
#include "plugins/host/pass.h"
#include "support/error.h"

namespace hlod {

struct PassSettings {
  // What to work out besides whether anything changed.
  bool edits = false, text = false, remarks = false;
  bool validate = false;
  bool allow_unchecked = false;     // Validation passes what it could not check.
  std::optional<double> tolerance;  // Of validation, relative.
  // The caller will apply the edits and then call `note_applied`.
  bool will_apply = false;
  PassLimits limits;
  const std::atomic<bool>* cancelled = nullptr;
  std::optional<Stage> stage;    // As the user declares it. Otherwise the module shows it.
  bool saves_reproducer = true;  // Of a pass that fails.
};

class PassFailure : public Error {
 public:
  enum Phase : uint8_t { kRunning, kVerifying, kCheckingSafety, kValidating };

  PassFailure(const std::string& message, std::string pass, Phase phase)
      : Error(message), pass(std::move(pass)), phase(phase) {}

  std::string pass;
  Phase phase;
};

struct LocatedRemark : Remark {
  std::optional<Span> span;  // Of the instruction's name, if the file has it.
};

// Of one run of one pass on one module.
struct PassReport {
  std::string pass;
  bool changed = false;
  double seconds = 0;
  std::string log;      // What a user's pass wrote to standard error.
  std::string verdict;  // Of validation, where the pass changed something.
};

struct PassResult {
  bool changed = false;
  std::vector<TextEdit> edits;  // Sorted, with the file's offsets.
  std::string text;             // The modules as XLA prints them.
  std::vector<LocatedRemark> remarks;
  std::vector<PassReport> reports;
  std::vector<std::pair<std::weak_ptr<Backlog>, Backlog::Bookmark>> bookmarks;
};

}  // namespace hlod
