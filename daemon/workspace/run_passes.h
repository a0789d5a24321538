// Runs a pipeline on a file. `hlod opt`, pass/run and the language server all come through here.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/workspace/hlo_file.h"
#include "plugins/host/backlog.h"
#include "plugins/host/pipeline.h"

namespace hlod {

struct PassSettings {
  // What to work out besides whether anything changed.
  bool edits = false, text = false, remarks = false;
  bool validate = false;
  // The caller will apply the edits and then call `note_applied`.
  bool will_apply = false;
  PassLimits limits;
  const std::atomic<bool>* cancelled = nullptr;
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

// Why no pass can run on the module; empty if one can.
std::string obstacle_to_passes(Unit& unit);

// Leaves the file and its modules as they were. Throws Error if the file has errors, or if a pass
// fails, leaves invalid HLO or is caught by validation.
PassResult run_passes(HloFile& file, const Pipeline& pipeline, const PassSettings& settings);

// Lets the passes' next runs skip the edits that they have seen already. Call it straight after
// applying `result.edits`.
void note_applied(const PassResult& result);

}  // namespace hlod
