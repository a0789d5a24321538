// A document with its verifier and analyses, as the daemon keeps them.
#pragma once

#include <string>
#include <string_view>

#include "analysis/flow/analyses.h"
#include "ir/document/document.h"
#include "ir/verify/verifier.h"

namespace hlod::test {

struct Session {
  explicit Session(std::string text);

  // Each brings everything up to date. The second changes the first occurrence.
  void edit(const TextEdit& edit);
  void replace(std::string_view old_text, std::string_view new_text);

  // Those of the parser and of the verifier, one on each line, sorted.
  std::string diagnostics() const;
  // The first thing in which it differs from a session made afresh from its text, or nothing.
  std::string difference_from_fresh() const;

  Document document;
  Verifier verifier;
  Analyses analyses;
};

}  // namespace hlod::test
