#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/memory/copies.h"
#include "analysis/memory/trace_watch.h"

namespace hlod {

// What `find_copies` gives, kept while a module changes.
//
// Copies are decided among the contested values: those at an end of a traced copy or of a
// must-alias edge. An edit of plain operations that adds no reader to one, and takes none away,
// can only matter through the order in which their readers and writers run. If that is as it was,
// so are the copies. Any other edit has the module traced again.
class CopyKeeper {
 public:
  explicit CopyKeeper(const Module& module, std::optional<int64_t> assumed_trips = {})
      : module_(module), assumed_trips_(assumed_trips), watch_(module) {}

  // For a verified module whose analyses are current. Valid until the module changes.
  const std::vector<Copy>& copies(const Analyses& analyses);

  // How often the whole module has been put in order, and traced.
  struct Work {
    uint64_t orders = 0, traces = 0;
  };
  Work work() const { return work_; }

 private:
  // Of an instruction.
  struct Relevance {
    bool is_known = false;  // It was traced, or has been seen to touch nothing contested.
    bool holds_contested = false;
    bool is_ordered_access = false;
  };

  void trace(const Analyses& analyses);
  void note_relevance(const Trace& trace);
  bool outlasts(const Analyses& analyses, const TraceWatch::Difference& difference);
  std::optional<std::vector<InstructionId>> turns_in(const Schedule& schedule) const;

  const Module& module_;
  const std::optional<int64_t> assumed_trips_;
  TraceWatch watch_;
  std::optional<std::vector<Copy>> copies_;
  SideTable<InstructionId, Relevance> relevance_;
  std::optional<std::vector<InstructionId>> turns_;
  Work work_;
};

}  // namespace hlod
