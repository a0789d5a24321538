#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/transaction.h"
#include "ir/document/document.h"

namespace hlod {

// The edits that bring a document's text in line with what an open transaction did to its module.
// They are sorted, do not overlap, leave untouched instructions as they are, and keep every
// comment.
std::vector<TextEdit> text_edits(const Document& document, const Transaction& transaction);

// The edits must be sorted, and must not overlap.
std::string with_edits(std::string_view text, std::span<const TextEdit> edits);

}  // namespace hlod
