// What a Document remembers of its text. Only ir/document includes this.
#pragma once

#include <absl/container/node_hash_map.h>

#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "ir/document/document.h"
#include "ir/document/local_span.h"
#include "ir/document/segment.h"
#include "ir/document/segment_tree.h"
#include "ir/syntax/statement_parser.h"

namespace hlod {

struct ComputationText {
  SegmentId open, close;  // For an implicit computation, `open` is the segment that made it.
  Shape written_result;   // Unknown without a signature.
  LocalSpan result_span;
  Shape checked_result;  // The root's shape when it was last found to fit the written one.
  SmallList<InstructionId, 2> marked_roots;
};

struct Document::State {
  struct InTextOrder {
    const SegmentTree* tree;
    bool operator()(SegmentId a, SegmentId b) const {
      return tree->start(a).bytes < tree->start(b).bytes;
    }
  };
  using SegmentSet = std::set<SegmentId, InTextOrder>;

  Segment& operator[](SegmentId id) { return segments[id]; }
  const Segment& operator[](SegmentId id) const { return segments.get(id); }
  size_t offset_of(SegmentId id) const { return tree.start(id).bytes; }
  // None for what has no statement of its own.
  std::optional<Entry> entry_of(InstructionId id) const;
  std::optional<Entry> entry_of(ComputationId id, Statement::Kind kind) const;

  std::string opened_text;
  absl::node_hash_map<SegmentId, std::string> edited_texts;
  SegmentTree tree;
  PagedTable<SegmentId, Segment> segments;
  mutable ParseCaches caches;
  Work work;

  Module module;
  // An instruction without a segment is retired: its text is gone or about to be read again.
  PagedTable<InstructionId, SegmentId> segment_of;
  PagedTable<ComputationId, ComputationText> computations;
  std::vector<ComputationId> marked_entries;
  // Scope, name and the segment that would bind to it.
  std::set<std::tuple<ComputationId, std::string, SegmentId>> waiting;
  bool infers_from_callees = false;

  SegmentSet with_errors{{&tree}}, with_warnings{{&tree}}, with_preamble{{&tree}};
  // These may be at fault. `diagnostics` looks, and drops those that are not.
  mutable std::set<InstructionId> suspect_instructions;
  mutable std::set<ComputationId> suspect_computations;
};

}  // namespace hlod
