#pragma once

#include <string>
#include <string_view>

namespace hlod {

// The text in which an HloModuleProto is shown and edited. Unlike `print_module`, it keeps the
// module's own order and names and abbreviates no computation, so parsing it gives the same ids as
// `read_module_proto` does. A large constant is `{...}`, as in XLA's dumps.
std::string text_form_of_proto(std::string_view module_proto);

}  // namespace hlod
