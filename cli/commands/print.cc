#include "cli/commands/commands.h"
#include "cli/input.h"
#include "ir/syntax/printer.h"

namespace hlod {
namespace {

ExitStatus print(const Arguments& arguments, Environment& environment) {
  return write_each_module(arguments, environment, Content::kModule,
                           [](Unit& unit) { return print_module(unit.module()); });
}

}  // namespace

Command print_command() {
  return {.name = "print",
          .summary = "Print a module as XLA does",
          .parameters = {file_parameter(), output_parameter(), no_verify_parameter()},
          .examples = {"hlod print model.hlo", "xz -dc model.hlo.xz | hlod print -"},
          .is_pure = true,
          .dependencies = nothing_else,
          .run = print};
}

}  // namespace hlod
