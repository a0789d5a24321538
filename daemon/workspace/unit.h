// One module of a file, with everything that is kept current about it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/flow/analyses.h"
#include "ir/document/document.h"
#include "ir/verify/verifier.h"
#include "support/attachments.h"

namespace hlod {

// Work done so far, as `daemon/stats` shows it.
struct WorkCounts {
  uint64_t bytes_parsed = 0, statements_parsed = 0, verified = 0;
  uint64_t dataflow = 0, ssa = 0, points_to = 0, alias = 0;

  WorkCounts& operator+=(const WorkCounts& other);
  WorkCounts& operator-=(const WorkCounts& other);
};

struct WorkCounter {
  std::string_view name;
  uint64_t WorkCounts::*count;
};
inline constexpr std::array<WorkCounter, 7> kWorkCounters = {{
    {"bytes_parsed", &WorkCounts::bytes_parsed},
    {"statements_parsed", &WorkCounts::statements_parsed},
    {"verified", &WorkCounts::verified},
    {"dataflow", &WorkCounts::dataflow},
    {"ssa", &WorkCounts::ssa},
    {"points_to", &WorkCounts::points_to},
    {"alias", &WorkCounts::alias},
}};

class Unit {
 public:
  explicit Unit(std::string text) : document_(std::move(text)) {}

  // Edit the text through the HloFile. A pass may change the module, if it undoes that afterwards.
  Document& document() { return document_; }
  const Document& document() const { return document_; }
  Module& module() { return document_.module(); }
  const Module& module() const { return document_.module(); }

  // Made on first use, and brought up to date by each call.
  Verifier& verifier(VerifierOptions options = {});
  Analyses& analyses();
  // Both at once, on two threads if the module is new and large.
  void verify_and_analyze();
  Attachments& attachments() { return attachments_; }

  // The document's offsets count from the start of the unit; all others are the file's.
  size_t offset() const { return offset_; }
  size_t first_line() const { return first_line_; }
  Span in_file(Span span) const { return {span.begin + offset_, span.end + offset_}; }
  Diagnostic in_file(Diagnostic diagnostic) const;
  Diagnostic locate(const Fault& fault) const { return in_file(document_.locate(fault)); }

  WorkCounts work() const;

 private:
  friend class HloFile;

  Document document_;
  std::optional<Verifier> verifier_, layout_verifier_;
  std::optional<Analyses> analyses_;
  Attachments attachments_;
  size_t offset_ = 0, first_line_ = 0;
};

}  // namespace hlod
