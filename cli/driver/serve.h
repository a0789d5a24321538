// `serve` and `lsp`: the same server on two transports. They are the driver's because a server runs
// command lines.
#pragma once

#include "cli/command.h"

namespace hlod {

Command serve_command();
Command lsp_command();

}  // namespace hlod
