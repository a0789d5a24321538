// What the parts of the pass share during one run.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hlod/module.h"

namespace hlod::sdk {

inline constexpr const char* kExtractReads = "extract-reads";
inline constexpr const char* kMaskUpdates = "mask-updates";
inline constexpr const char* kReuseUpdates = "reuse-updates";
inline constexpr const char* kReuseScanInput = "reuse-scan-input";
inline constexpr const char* kHoistReads = "hoist-reads";
inline constexpr const char* kSplitState = "split-state";
inline constexpr const char* kRotateState = "rotate-state";
inline constexpr const char* kOutlineLoops = "outline-loops";

// Remembers what becomes of each copy, and remarks on all of them at the end.
class CopyLedger {
 public:
  explicit CopyLedger(Module module);

  void note(Instruction copy, std::string how_or_why) { notes_[copy] = std::move(how_or_why); }
  // It is removed, but another takes its place.
  void note_moved(Instruction copy) { moved_.insert(copy); }
  void remark() const;

 private:
  struct Entry {
    Instruction copy;
    int64_t bytes = 0;
    double executions = 0;
  };

  std::string reason_to_keep(Instruction copy) const;

  Module module_;
  std::vector<Entry> originals_;
  std::unordered_map<Instruction, std::string> notes_;
  std::unordered_set<Instruction> moved_;
};

struct Context {
  explicit Context(Module of) : module(of), min_bytes(of.integer_option("min-bytes")), ledger(of) {}

  // Call it before moving any step. Where the module relies on its order, it adds control edges.
  void pin_order();

  Module module;
  int64_t min_bytes;  // No step is added for the sake of a smaller array.
  CopyLedger ledger;
  std::unordered_set<Computation> run_once;  // Branches that only a loop's last iteration takes.
  std::unordered_map<Computation, int64_t> largest_removed;  // The bytes of a copy.
  bool is_pinned = false;
};

}  // namespace hlod::sdk
