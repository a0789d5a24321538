#include "cli/reduce/output.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include <filesystem>

#include "support/arguments.h"

namespace hlod::reduce {

void refuse_to_replace(const std::string& input, const std::string& output,
                       Environment& environment) {
  std::error_code absent;
  const std::string path = environment.resolve(output);
  if (output == "-" ||
      (std::filesystem::exists(path, absent) && !std::filesystem::is_regular_file(path, absent))) {
    throw UsageError("the reduced module is written again and again, so it needs a regular file");
  }
  if (std::filesystem::equivalent(input == "-" ? "/dev/stdin" : environment.resolve(input), path,
                                  absent)) {
    throw UsageError(output + " is the input, which reducing would lose: write to another path");
  }
}

void reduce_into(const std::string& output, const std::string& text, Reduction reduction,
                 Environment& environment) {
  reduction.on_smaller = [&](const std::string& smaller) { environment.write(output, smaller); };
  reduction.on_progress = [&](const Progress& progress) {
    environment.progress(absl::StrCat(progress.instructions, " instructions after ", progress.tests,
                                      " tests; trying to ", std::string(progress.pass)));
  };
  environment.write(output, text);
  const Progress end = [&] {
    const absl::Cleanup clear_line = [&] { environment.progress(""); };
    return reduce(text, reduction);
  }();
  environment.err(absl::StrCat("hlod: ", output, " has ", end.instructions,
                               end.instructions == 1 ? " instruction" : " instructions", ", after ",
                               end.tests, " tests\n"));
}

}  // namespace hlod::reduce
