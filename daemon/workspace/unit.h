// One module of a file, with everything that is kept current about it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/flow/analyses.h"
#include "daemon/workspace/file_content.h"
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

class ProtoSource;
struct BufferAssignment;

class Unit {
 public:
  // Never fails: what cannot be read gives an empty text and a diagnostic.
  explicit Unit(FileContent content);
  explicit Unit(std::string text);
  ~Unit();

  // A protobuf is decoded straight into a module. Its text form is made on first use, and has the
  // same ids. Edit the text through the HloFile.
  const Document& document() const;
  // A pass may change the module, if it undoes that afterwards.
  Module& module() { return *module_; }
  const Module& module() const { return *module_; }
  // Makes the module that of the document, as text edits need. For a protobuf, references to the
  // module, its analyses and its attachments then dangle.
  void bind_to_text();
  bool is_edited() const { return is_edited_; }

  // Of reading the file, as opposed to verifying the module.
  std::vector<Diagnostic> syntax_diagnostics() const;
  // Those of the text, and of the protobuf if there is one.
  size_t bytes_held() const;
  // The protobuf that it was opened from and the HloModuleProto in that, or nothing.
  std::string_view proto_bytes() const;
  std::string_view original_proto() const;
  // Of an HloProto, until the first edit. Otherwise null. Throws Error if it is not valid.
  const BufferAssignment* assignment();

  // Made on first use, and brought up to date by each call.
  Verifier& verifier(VerifierOptions options = {});
  Analyses& analyses();
  // Both at once, on two threads if the module is new and large.
  void verify_and_analyze();
  Attachments& attachments() { return *attachments_; }

  // The document's offsets count from the start of the unit; all others are the file's.
  size_t offset() const { return offset_; }
  size_t first_line() const { return first_line_; }
  Span in_file(Span span) const { return {span.begin + offset_, span.end + offset_}; }
  Diagnostic in_file(Diagnostic diagnostic) const;
  Diagnostic locate(const Fault& fault) const { return in_file(document().locate(fault)); }

  WorkCounts work() const;

 private:
  friend class HloFile;

  void replace(Span span, std::string_view text);

  std::unique_ptr<ProtoSource> proto_;
  mutable std::optional<Document> document_;
  Module* module_ = nullptr;  // In one of those two.
  std::string failure_;
  bool is_edited_ = false;
  std::optional<Verifier> verifier_, layout_verifier_;
  std::optional<Analyses> analyses_;
  std::unique_ptr<Attachments> attachments_ = std::make_unique<Attachments>();
  size_t offset_ = 0, first_line_ = 0;
};

}  // namespace hlod
