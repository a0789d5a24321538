#pragma once

#include <string>

#include "ir/document/document.h"

namespace hlod {

// `print_module`, with the document's comments: each above or after its statement, or the next one
// that is still there. A transaction may be open on the module.
std::string print_with_comments(const Document& document);

}  // namespace hlod
