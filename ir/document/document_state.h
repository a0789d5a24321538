// What a Document remembers of its text. Only ir/document includes this.
#pragma once

#include <absl/container/node_hash_map.h>

#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "ir/document/document.h"
#include "ir/document/local_span.h"
#include "ir/document/segment_tree.h"
#include "ir/syntax/statement_parser.h"

namespace hlod {

// A statement, and what it stands for in the module.
struct Entry {
  LocalSpan span, name;
  uint32_t id = InstructionId::kNone;
  Statement::Kind kind = Statement::kJunk;

  InstructionId instruction() const {
    return {kind == Statement::kInstruction ? id : InstructionId::kNone};
  }
  ComputationId computation() const {
    return {kind == Statement::kOpen || kind == Statement::kClose ? id : ComputationId::kNone};
  }
};

// A name that had no definition ahead of its use. What to say about it depends on text anywhere,
// so the message is only made when someone asks.
struct MissingName {
  Span span;
  ComputationId scope;  // None if it names a computation.
  InstructionId user;
};

// What few segments need.
struct SegmentExtras {
  std::vector<Diagnostic> diagnostics;
  std::vector<MissingName> missing_names;
  // What has no statement of its own, and where to point for it.
  std::vector<std::pair<InstructionId, Span>> inner_instructions;
  std::vector<ComputationId> inner_computations;
  Shared<ModuleHeader> header;
  Shared<StackFrameTables> stack_frames;
};

struct Segment {
  const char* characters = nullptr;  // In the text as it was opened, or among the `edited_texts`.
  uint32_t size = 0;
  ComputationId open_after;  // Where the next segment's first instruction belongs.
  std::unique_ptr<SegmentExtras> extras;
  SmallList<Entry, 1> entries;
  bool is_edited = false;
  // It infers a shape or repeats an operand's, so another's change of shape concerns it.
  bool reads_shapes = false;

  std::string_view text() const { return {characters, size}; }
  std::string_view slice(Span span) const {
    return {characters + span.begin, span.end - span.begin};
  }
};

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
  // Null for what has no statement of its own.
  const Entry* entry_of(InstructionId id) const;
  const Entry* entry_of(ComputationId id, Statement::Kind kind) const;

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
