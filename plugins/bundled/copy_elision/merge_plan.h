// What it would take to put several buffers into one. Planning changes nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "buffers.h"
#include "context.h"
#include "fusions.h"
#include "precedence.h"

namespace hlod::sdk {

struct MergePlan {
  struct Removal {
    Instruction copy;
    bool skips_operand = false;  // Its operand is a copy too, whose source takes its place.
    bool is_moved = false;       // It pays for a snapshot.
  };
  // Reads that leave a fusion, to run ahead of the writer.
  struct Extraction {
    Instruction fusion, writer;
    SmallReads reads;
  };
  // A new copy ahead of the writer, for readers that cannot run before it.
  struct Snapshot {
    Instruction writer;
    std::vector<Read> reads;
  };

  std::vector<BufferId> buffers;
  std::vector<Removal> removals;
  std::vector<std::pair<Instruction, Instruction>> edges;
  std::vector<Extraction> extractions;
  std::vector<Snapshot> snapshots;
  std::map<size_t, bool> is_written;  // For each scope that was examined.
  std::string obstacle;               // Empty if the plan is possible and pays.
  size_t work = 0;
};

enum class MergeMode : uint8_t {
  kBothEnds,  // The copies' sources and results share a buffer.
  kReadOnly,  // The same, for a copy of an argument, which nothing may then write or return.
  kCopyBack,  // A copy of a copy goes, since its buffer still holds the original.
};

// The copies are in one scope, and connected through their buffers.
MergePlan plan_merge(const Context& context, const Scopes& scopes, Buffers& buffers,
                     Precedence& precedence, Span<Instruction> copies, MergeMode mode);

}  // namespace hlod::sdk
