// Every copy that a module has or needs, and why.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/memory/trace.h"

namespace hlod {

enum class CopyReason : uint8_t {
  kNotNeeded,
  kChangesLayout,
  kChangesMemorySpace,
  kParameterNotDonated,
  kConstant,
  kReadAfterUpdate,
  kReadDuringUpdate,
  kLoopState,
  kBranchResult,
  kOutputHeldTwice,
  kOutputOverwritesParameter,
  kPartOfBuffer,
  kFusionOutput,
};
std::string_view name_of(CopyReason reason);  // "read-after-update". Programs may rely on it.

struct Copy {
  CopySite site;
  Position source;  // What defines the value that is copied.
  Shape shape;      // Of the destination.
  double executions = 1;
  bool executions_known = true;
  InstructionId unknown_loop;  // If not, one whose trip count it lacks, and counts as one.

  CopyReason reason = CopyReason::kNotNeeded;
  // What forces it: the writer of the buffer, or the parameter or constant that may not be written.
  InstructionId cause;
  InstructionId reader;  // What would then read the wrong value. May be none.
  InstructionId view;    // A slice that is marked in place, without which it would not be needed.

  bool is_written() const { return site.kind == CopySite::kWritten; }
  double total_bytes() const { return static_cast<double>(shape.byte_size()) * executions; }
};

// The costliest first. For a verified module whose analyses are current. `assumed_trips` stands for
// each trip count that is unknown.
std::vector<Copy> find_copies(const Analyses& analyses, std::optional<int64_t> assumed_trips = {});
// The same, from a trace that questions copies.
std::vector<Copy> copies_in(const Module& module, const Trace& trace);
// The costliest first, and equals in the order of the text.
void sort_copies(const Module& module, std::vector<Copy>& copies);

// The reason in plain words. `mention` names an instruction, perhaps with its line.
std::string explain(const Module& module, const Copy& copy,
                    const std::function<std::string(InstructionId)>& mention);
std::string explain(const Module& module, const Copy& copy);

}  // namespace hlod
