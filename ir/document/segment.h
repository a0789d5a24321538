// What a Document remembers of one segment.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/document/local_span.h"
#include "ir/syntax/syntax.h"
#include "support/small_list.h"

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

// There is one for nearly every line, so the usual kind takes 32 bytes: one statement, not very
// long, and no extras.
class Segment {
 public:
  using Entries = SmallList<Entry, 2>;

  Segment() = default;
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment() { clear(); }

  std::string_view text() const { return {characters, size}; }
  std::string_view slice(Span span) const {
    return {characters + span.begin, span.end - span.begin};
  }

  Entries entries() const;
  void add(const Entry& entry);
  SegmentExtras* extras() const { return form_ == kSpilled ? spilled_->extras.get() : nullptr; }
  SegmentExtras& make_extras();
  // Of entries and extras. Returns the latter.
  std::unique_ptr<SegmentExtras> clear();

  const char* characters = nullptr;  // In the text as it was opened, or among the `edited_texts`.
  uint32_t size = 0;
  ComputationId open_after;  // Where the next segment's first instruction belongs.
  bool is_edited = false;
  // It infers a shape or repeats an operand's, so another's change of shape concerns it.
  bool reads_shapes = false;

 private:
  struct Spilled {
    Entries entries;
    std::unique_ptr<SegmentExtras> extras;
  };
  Spilled& spill();

  enum Form : uint8_t { kEmpty, kOneEntry, kSpilled } form_ = kEmpty;
  Statement::Kind kind_ = Statement::kJunk;
  uint32_t id_ = 0;
  union {
    std::array<uint16_t, 4> bounds_{};  // Of the span, then of the name.
    Spilled* spilled_;
  };
};

}  // namespace hlod
