#pragma once

#include <vector>

#include "ir/core/transaction.h"
#include "ir/document/document.h"

namespace hlod {

// The edits that bring a document's text in line with what an open transaction did to its module.
// They are sorted, do not overlap, and leave comments and untouched instructions as they are.
std::vector<TextEdit> text_edits(const Document& document, const Transaction& transaction);

}  // namespace hlod
