#include "tests/support/documents.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "support/error.h"

namespace hlod::test {

std::string text_of(const std::string& path) {
  const std::ifstream file(path);
  if (!file) throw Error("cannot read " + path + "; tests run from the repository's root");
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

void replace_first(Document& document, std::string_view old_text, std::string_view new_text) {
  const size_t begin = document.text().find(old_text);
  if (begin == std::string::npos) throw Error("the text has no " + std::string(old_text));
  document.replace({begin, begin + old_text.size()}, new_text);
}

std::vector<Diagnostic> all_diagnostics(const Document& document, const Verifier& verifier) {
  std::vector<Diagnostic> all = document.diagnostics();
  for (const Fault& fault : verifier.faults()) all.push_back(document.locate(fault));
  std::ranges::sort(all);
  return all;
}

std::vector<Diagnostic> all_diagnostics(const Document& document, VerifierOptions options) {
  Verifier verifier(document.module(), options);
  verifier.update();
  return all_diagnostics(document, verifier);
}

}  // namespace hlod::test
