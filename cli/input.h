// What the commands that take one FILE have in common.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "cli/command.h"
#include "daemon/workspace/diagnostics.h"

namespace hlod {

Parameter file_parameter();       // FILE
Parameter no_verify_parameter();  // --no-verify
Parameter from_parameter();       // --from, which the driver adds and handles.
Parameter to_parameter();         // --to

// The value of one of those two. Text by default.
ModuleFormat format_in(const Arguments& arguments, std::string_view option);
// How to hand a module that was made from `file` to the environment: `-o` may replace the file only
// if it holds nothing else, in the same format.
Content content_of_module(const HloFile& file, ModuleFormat format);

// The driver adds this to the arguments where `-o` names FILE itself.
inline constexpr const char* kInPlaceArgument = "in place";
// Whether the output replaces a text that has comments, which must then survive.
bool must_keep_comments(const Arguments& arguments, const HloFile& file);

// Those of FILE. False if any is an error.
bool report_diagnostics(HloFile& file, const Arguments& arguments, Environment& environment);
// Loads FILE and reports its diagnostics. Null if any is an error.
std::shared_ptr<HloFile> load_valid_file(const Arguments& arguments, Environment& environment);

}  // namespace hlod
