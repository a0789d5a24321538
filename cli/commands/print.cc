#include "cli/commands/commands.h"
#include "cli/input.h"
#include "daemon/workspace/module_output.h"
#include "ir/document/commented_printing.h"

namespace hlod {
namespace {

ExitStatus print(const Arguments& arguments, Environment& environment) {
  const std::shared_ptr<HloFile> file = load_valid_file(arguments, environment);
  if (!file) return kFailure;
  const ModuleFormat format = format_in(arguments, "--to");
  check_output_format(*file, format);
  const Content content = content_of_module(*file, format);
  const bool keeps_comments = must_keep_comments(arguments, *file);
  for (const auto& unit : file->units()) {
    if (keeps_comments) {  // The separators are among them.
      environment.out(print_with_comments(unit->document()), content);
      continue;
    }
    if (unit != file->units().front()) environment.out(kModuleSeparator, content);
    environment.out(serialized(*unit, format, /*is_changed=*/false), content);
  }
  return kSuccess;
}

}  // namespace

Command print_command() {
  return {
      .name = "print",
      .summary = "Print a module as XLA does, or as protobuf",
      .parameters = {file_parameter(), output_parameter(), to_parameter(), no_verify_parameter()},
      .examples = {"hlod print model.hlo", "hlod print model.hlo.pb",
                   "hlod print model.hlo --to=proto -o model.pb"},
      .is_pure = true,
      .dependencies = nothing_else,
      .run = print};
}

}  // namespace hlod
