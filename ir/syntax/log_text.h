// Modules that stand among other output: in a log, or in PyTorch/XLA's XLA_SAVE_TENSORS_FILE.
#pragma once

#include <string>
#include <string_view>

namespace hlod {

// Whether it has colour codes, or other text ahead of a line that starts a module. Quick for a text
// that starts with `HloModule`.
bool is_log(std::string_view text);

// The modules alone, with separators between them. Each line keeps its number but not its prefix,
// and the lines of other output are left empty.
std::string modules_in_log(std::string_view log);

}  // namespace hlod
