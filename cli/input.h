// What the commands that take one FILE have in common.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cli/command.h"
#include "daemon/workspace/diagnostics.h"

namespace hlod {

Parameter file_parameter();       // FILE
Parameter no_verify_parameter();  // --no-verify

// Loads FILE and reports its diagnostics. Null if any is an error.
std::shared_ptr<HloFile> load_valid_file(const Arguments& arguments, Environment& environment);

// Writes what `text_of` makes of each module of a valid FILE, with separators between.
ExitStatus write_each_module(const Arguments& arguments, Environment& environment, Content content,
                             const std::function<std::string(Unit&)>& text_of);

}  // namespace hlod
