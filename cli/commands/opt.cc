#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include "cli/commands/commands.h"
#include "cli/input.h"
#include "cli/reduce/failing_pass.h"
#include "cli/reduce/output.h"
#include "daemon/methods/parameters.h"
#include "daemon/workspace/presentation.h"
#include "daemon/workspace/unified_diff.h"
#include "ir/document/text_edits.h"
#include "support/error.h"

namespace hlod {
namespace {

// Never what a daemon has loaded for its clients: the command line alone decides the result.
PassTable passes_from(const Arguments& arguments, Environment& environment) {
  PassTable table = PassTable::bundled();
  for (const std::string& path : arguments.values("--plugin")) {
    table.add(load_user_plugin(environment.resolve(path), limits_from(arguments)));
  }
  return table;
}

Pipeline pipeline_from(const Arguments& arguments, const PassTable& table) {
  try {
    Pipeline pipeline = parse_pipeline(absl::StrJoin(arguments.values("--passes"), ","), table);
    if (!arguments.has("--fixed-point")) return pipeline;
    return {Step{.repeated = std::move(pipeline)}};
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

std::optional<double> tolerance_from(const Arguments& arguments) {
  for (const std::string option : {"--tolerance", "--allow-unchecked"}) {
    if (arguments.has(option) && !arguments.has("--validate"))
      throw UsageError(option + " needs --validate");
  }
  if (!arguments.has("--tolerance")) return std::nullopt;
  double tolerance = 0;
  if (absl::SimpleAtod(arguments.value("--tolerance"), &tolerance) && tolerance >= 0 &&
      tolerance < 1)
    return tolerance;
  throw UsageError("--tolerance takes a number from 0 to below 1, such as 1e-5");
}

ExitStatus opt(const Arguments& arguments, Environment& environment) {
  const PassTable table = passes_from(arguments, environment);
  if (arguments.has("--list-passes")) {
    environment.out(render_passes(table));
    return kSuccess;
  }
  if (!arguments.has("FILE")) throw UsageError("FILE is required\nTry 'hlod opt --help'.");
  const Pipeline pipeline = pipeline_from(arguments, table);
  for (const PassRef& pass : passes_in(pipeline)) {
    if (!pass.plugin->is_bundled() && !pass.info->is_pure) environment.forbid_caching();
  }
  if (arguments.has("--reduce")) {
    environment.forbid_caching();
    reduce::refuse_to_replace(arguments.value("FILE"), arguments.value("--reduce"), environment);
  }
  const bool diff = arguments.has("--diff");
  const ModuleFormat format = format_in(arguments, "--to");
  if (diff && format == ModuleFormat::kProto) throw UsageError("give either --diff or --to=proto");
  const std::shared_ptr<HloFile> file = load_valid_file(arguments, environment);
  if (!file) return kFailure;
  const bool edits_in_place = must_keep_comments(arguments, *file);

  const PassSettings settings{.edits = diff || edits_in_place,
                              .text = !diff && !edits_in_place,
                              .remarks = arguments.has("--remarks"),
                              .validate = arguments.has("--validate"),
                              .allow_unchecked = arguments.has("--allow-unchecked"),
                              .tolerance = tolerance_from(arguments),
                              .limits = limits_from(arguments),
                              .stage = stage_from(arguments)};
  PassResult result;
  try {
    result = run_passes(*file, pipeline, settings, format);
  } catch (const PassFailure& failure) {
    if (!arguments.has("--reduce")) throw;
    environment.err(std::string("hlod: error: ") + failure.what() + "\n");
    reduce::reduce_failure(failure, *file, pipeline, settings, arguments.value("--reduce"),
                           environment);
    return kFailure;
  }
  const auto name = [&] { return environment.name_of(arguments.value("FILE")); };
  if (arguments.has("--remarks")) environment.err(render_remarks(*file, name(), result));
  environment.err(render_reports(result));
  if (arguments.has("--time-passes")) environment.err(render_times(result));
  if (edits_in_place) result.text = with_edits(file->text(), result.edits);
  const std::string patch =
      diff ? unified_diff(*file, environment.name_in_patch(arguments.value("FILE")), result.edits)
           : "";
  const std::string& output = diff ? patch : result.text;
  environment.out(output, diff ? Content::kData : content_of_module(*file, format));
  return kSuccess;
}

std::optional<Dependencies> dependencies(const Arguments& arguments) {
  if (!arguments.has("FILE") || arguments.has("--list-passes") || arguments.has("--time-passes")) {
    return std::nullopt;
  }
  return Dependencies{.path = arguments.has("--diff") || arguments.has("--remarks"),
                      .libraries = arguments.values("--plugin"),
                      .bundled_libraries = bundled_libraries()};
}

}  // namespace

Command opt_command() {
  Parameter file = file_parameter();
  file.required = false;  // For --list-passes.
  return {.name = "opt",
          .summary = "Run passes and print the module",
          .parameters =
              {file,
               {.name = "--passes",
                .value_name = "LIST",
                .help = "Such as a,b{option=value},fixed-point(c,d)",
                .repeated = true},
               stage_parameter(),
               plugin_parameter(),
               {.name = "--list-passes", .help = "Describe each pass, its options and its rules"},
               output_parameter(),
               to_parameter(),
               {.name = "--diff", .help = "Give a patch to FILE in place of the module"},
               {.name = "--remarks", .help = "Say which rules fired, and why others did not"},
               {.name = "--time-passes", .help = "Say how long each pass took"},
               {.name = "--fixed-point", .help = "Repeat the passes until they change nothing"},
               {.name = "--validate", .help = "Evaluate before and after each pass, and compare"},
               {.name = "--allow-unchecked",
                .help = "With --validate, accept rewrites that cannot be checked"},
               {.name = "--tolerance",
                .value_name = "REL",
                .help = "With --validate, let floats differ by this share"},
               {.name = "--reduce",
                .value_name = "OUT",
                .help = "If a pass fails, write there the smallest module that it fails on"},
               {.name = "--split-input-file",
                .help = "As in hlo-opt; '// -----' always separates modules"},
               time_limit_parameter(),
               memory_limit_parameter()},
          .examples = {"hlod opt model.hlo --passes=algsimp,dce -o smaller.hlo",
                       "hlod opt model.hlo --passes='algsimp{fast-math=true}' --diff --remarks",
                       "hlod opt model.hlo --plugin build/mine.so --passes=mine --validate"},
          .is_pure = true,
          .dependencies = dependencies,
          .run = opt};
}

}  // namespace hlod
