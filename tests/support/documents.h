// What tests do with files and documents.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/document/document.h"
#include "ir/verify/verifier.h"

namespace hlod::test {

// Throws Error for a file that cannot be read, so that no test passes on an empty text.
std::string text_of(const std::string& path);
// The same, under tests/data.
inline std::string sample(const std::string& path) { return text_of("tests/data/" + path); }

// Changes the first occurrence. Throws Error if there is none.
void replace_first(Document& document, std::string_view old_text, std::string_view new_text);

// Those of the parser and of the verifier, sorted.
std::vector<Diagnostic> all_diagnostics(const Document& document, const Verifier& verifier);
std::vector<Diagnostic> all_diagnostics(const Document& document, VerifierOptions options = {});

}  // namespace hlod::test
