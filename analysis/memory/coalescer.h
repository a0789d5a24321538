// Puts a trace's values into buffers, dropping each copy whose two ends can share one.
#pragma once

#include <optional>
#include <vector>

#include "analysis/memory/intervals.h"
#include "analysis/memory/trace.h"

namespace hlod {

// Why the two ends of a copy cannot share a buffer.
struct Conflict {
  enum Kind : uint8_t {
    kLayout,      // The bytes lie differently.
    kView,        // The source is only a part of a buffer.
    kBothPinned,  // `held` and `written` are each a parameter, a constant or an output.
    kOverlap,     // `held` is still needed when `written` is.
  };

  Kind kind = kOverlap;
  ValueId held, written;
};

class Coalescer {
 public:
  Coalescer(const Module& module, const Trace& trace);

  // For each of the trace's copies; none if it is dropped.
  const std::vector<std::optional<Conflict>>& conflicts() const { return conflicts_; }
  // Lets results take the buffers of operands that they use up.
  void reuse_operands();

  // A buffer is named by one of its values.
  ValueId buffer_of(ValueId id);
  const Intervals& intervals(ValueId buffer) const { return buffers_[buffer.index].intervals; }
  // The parameter, constant or output that fixes where the buffer lies, or none.
  ValueId pinned_by(ValueId buffer) const { return buffers_[buffer.index].pinned_by; }

 private:
  struct Buffer {
    ValueId parent, pinned_by;
    Intervals intervals;
  };

  std::optional<Conflict> coalesce(const TracedCopy& copy);
  std::optional<Conflict> merge_unless_conflict(ValueId a, ValueId b);
  std::optional<Conflict> overlap(const Intervals& few, const Intervals& many) const;
  bool is_read_once(ValueId buffer, uint32_t step);
  void merge(ValueId a, ValueId b);

  const Trace& trace_;
  std::vector<Buffer> buffers_;
  std::vector<std::optional<Conflict>> conflicts_;
};

}  // namespace hlod
