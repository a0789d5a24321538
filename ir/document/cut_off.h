#pragma once

#include <vector>

#include "ir/core/diagnostic.h"
#include "ir/document/document.h"

namespace hlod {

// If the text ends before the module does, puts one error with the code kCutOff in place of those
// of the parser's `diagnostics` that follow from that.
void explain_cut_off(const Document& document, std::vector<Diagnostic>& diagnostics);

inline constexpr const char* kCutOff = "cut-off";

}  // namespace hlod
