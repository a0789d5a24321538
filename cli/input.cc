#include "cli/input.h"

#include "cli/findings.h"
#include "ir/syntax/comments.h"

namespace hlod {

Parameter file_parameter() {
  return {
      .name = "FILE", .help = "HLO as text or protobuf, or - for standard input", .required = true};
}

Parameter no_verify_parameter() {
  return {.name = "--no-verify", .help = "Accept any module that parses"};
}

Parameter from_parameter() {
  return {.name = "--from",
          .value_name = "FORMAT",
          .help = "Read FILE as this, whatever it looks like",
          .choices = {"text", "proto"}};
}

Parameter to_parameter() {
  return {.name = "--to",
          .value_name = "FORMAT",
          .help = "Write text, which is the default, or an HloModuleProto",
          .choices = {"text", "proto"}};
}

ModuleFormat format_in(const Arguments& arguments, std::string_view option) {
  return arguments.value(option) == "proto" ? ModuleFormat::kProto : ModuleFormat::kText;
}

Content content_of_module(const HloFile& file, ModuleFormat format) {
  return file.is_plainly(format) ? Content::kModule : Content::kData;
}

bool must_keep_comments(const Arguments& arguments, const HloFile& file) {
  return arguments.has(kInPlaceArgument) && format_in(arguments, "--to") == ModuleFormat::kText &&
         file.is_plainly(ModuleFormat::kText) && !find_comments(file.text()).empty();
}

bool report_diagnostics(HloFile& file, const Arguments& arguments, Environment& environment) {
  const std::vector<Diagnostic> diagnostics =
      diagnostics_of(file, {.verify = !arguments.has("--no-verify")});
  environment.report(arguments.value("FILE"), describe(file, diagnostics));
  return !has_errors(diagnostics);
}

std::shared_ptr<HloFile> load_valid_file(const Arguments& arguments, Environment& environment) {
  std::shared_ptr<HloFile> file = environment.load(arguments.value("FILE"));
  return report_diagnostics(*file, arguments, environment) ? file : nullptr;
}

}  // namespace hlod
