#include "ir/document/cut_off.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "ir/document/document_state.h"
#include "ir/syntax/characters.h"
#include "ir/syntax/cursor.h"

namespace hlod {
namespace {

bool fits_signature(const Module& module, ComputationId id, const Signature& signature) {
  const auto shape_of = [&](InstructionId parameter) -> const Shape& {
    return module[parameter].shape;
  };
  return module[id].root &&
         equal_ignoring_layout(module[module[id].root].shape, signature.result) &&
         std::ranges::equal(module.parameters(id), signature.parameters, equal_ignoring_layout,
                            shape_of);
}

// Even one that is broken.
bool starts_with_header(const Document& document) {
  constexpr size_t kSniffedBytes = 4096;
  if (!document.state().with_preamble.empty()) return true;
  const std::string start = document.text({0, kSniffedBytes});
  return Cursor(start).eat_word("HloModule");
}

// Whether the closing brace is there, and was only skipped after a syntax error.
bool closes_after_error(const Document& document, const std::vector<Diagnostic>& diagnostics) {
  const size_t last = document.state().offset_of(document.state().tree.last());
  return std::ranges::any_of(diagnostics, [&](const Diagnostic& found) {
    if (found.code != "syntax" || found.where.begin < last) return false;
    const std::string rest = document.text({found.where.begin, document.size()});
    return absl::EndsWith(absl::StripTrailingAsciiWhitespace(rest), " }") &&
           std::ranges::count(rest, '}') > std::ranges::count(rest, '{');
  });
}

// Empty if nothing shows that it is cut off.
std::string sign_of_cut(const Document& document) {
  const Document::State& state = document.state();
  const Module& module = document.module();
  const SegmentId last = state.tree.last();
  if (!last) return "";
  if (state[last].open_after) return "expected '}' before its end";
  // XLA marks the entry, and prints it after what it calls.
  if (!state.marked_entries.empty() || !starts_with_header(document)) return "";
  if (state.with_errors.contains(last) && !is_line_end(state[last].text().back())) {
    return "it ends in the middle of a line, and has no ENTRY";
  }
  const std::optional<Signature>& layout = module.header().entry_layout;
  if (layout && !(module.entry() && fits_signature(module, module.entry(), *layout))) {
    return "it has no ENTRY, nor a last computation that fits entry_computation_layout";
  }
  return "";
}

}  // namespace

void explain_cut_off(const Document& document, std::vector<Diagnostic>& diagnostics) {
  const std::string sign = sign_of_cut(document);
  if (sign.empty() || closes_after_error(document, diagnostics)) return;
  const Document::State& state = document.state();
  const SegmentId last = state.tree.last();
  Diagnostic cut{.where = {document.size(), document.size()},
                 .code = kCutOff,
                 .message = "the text is cut off: " + sign};
  std::optional<Span> open;
  if (const ComputationId id = state[last].open_after) {
    cut.related = {{document.locate(Anchor{.computation = id}), "this computation is still open"}};
    open = document.span_of(id);
  }
  std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) {
    const size_t at = diagnostic.where.begin;
    if (diagnostic.code == "signature" || diagnostic.code == "empty-computation") {
      return open && at >= open->begin;
    }
    if (at < state.offset_of(last)) return diagnostic.code == "empty-module";
    // It may be the cause, as with a comment that is never closed.
    if (diagnostic.code == "syntax" && at < document.size()) {
      cut.related.push_back({diagnostic.where, diagnostic.message});
    }
    return true;
  });
  diagnostics.push_back(std::move(cut));
}

}  // namespace hlod
