#include "tests/support/session.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "tests/support/documents.h"

namespace hlod::test {
namespace {

std::string line_of(const Diagnostic& diagnostic) {
  std::string line = absl::StrCat(diagnostic.severity == Severity::kError ? "error " : "warning ",
                                  diagnostic.where.begin, "-", diagnostic.where.end, " ",
                                  diagnostic.code, ": ", diagnostic.message);
  for (const auto& [where, message] : diagnostic.related) {
    absl::StrAppend(&line, " [", where.begin, "-", where.end, " ", message, "]");
  }
  if (diagnostic.fix) absl::StrAppend(&line, " fix: ", *diagnostic.fix);
  return line + "\n";
}

std::string difference(const char* what, std::string_view kept, std::string_view fresh) {
  if (kept == fresh) return {};
  const auto common = static_cast<size_t>(std::ranges::mismatch(kept, fresh).in1 - kept.begin());
  const size_t begin = kept.substr(0, common).rfind('\n') + 1;
  const auto line = [&](std::string_view text) {
    return std::string(text.substr(begin, text.find('\n', begin) - begin));
  };
  return absl::StrCat(what, ": kept `", line(kept), "`, fresh `", line(fresh), "`");
}

}  // namespace

Session::Session(std::string text)
    : document(std::move(text)), verifier(document.module()), analyses(document.module()) {
  verifier.update();
}

void Session::edit(const TextEdit& edit) {
  document.replace(edit.span, edit.text);
  verifier.update();
  analyses.update();
}

void Session::replace(std::string_view old_text, std::string_view new_text) {
  replace_first(document, old_text, new_text);
  verifier.update();
  analyses.update();
}

std::string Session::diagnostics() const {
  std::string lines;
  for (const Diagnostic& diagnostic : all_diagnostics(document, verifier))
    lines += line_of(diagnostic);
  return lines;
}

std::string Session::difference_from_fresh() const {
  const Session fresh(document.text());
  std::string found = difference("diagnostics", diagnostics(), fresh.diagnostics());
  for (const char* name : {"dataflow", "ssa", "points-to", "alias", "sharing"}) {
    const FactKind kind = fact_kind_named(name).value();
    if (found.empty()) found = difference(name, analyses.facts(kind), fresh.analyses.facts(kind));
  }
  return found;
}

}  // namespace hlod::test
