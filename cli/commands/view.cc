#include "daemon/reports/view/view.h"

#include <absl/container/flat_hash_set.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "cli/commands/commands.h"
#include "cli/report_input.h"
#include "daemon/workspace/dump_folder.h"
#include "daemon/workspace/pass_dumps.h"
#include "support/error.h"

namespace hlod {
namespace {

// Of a module that XLA dumped at several stages, only the last says what runs.
std::vector<std::string> final_stages_in(const std::string& folder) {
  std::vector<std::string> files = modules_in_folder(folder);
  absl::flat_hash_set<std::string> earlier;
  for (const DumpedModule& module : dumped_modules(files)) {
    for (size_t i = 0; i + 1 < module.dumps.size(); ++i) earlier.insert(module.dumps[i].file);
  }
  std::erase_if(files, [&](const std::string& file) { return earlier.contains(file); });
  return files;
}

void add_file(ViewPage& page, const std::string& path, const std::string& name,
              const ReportOptions& options, Environment& environment) {
  const std::shared_ptr<HloFile> file = load_for_reports(path, {}, environment);
  if (!file) throw Error(name + " has errors, which `hlod check` lists");
  for (const auto& unit : file->units()) {
    Subject subject(*unit, files_around(path, environment));
    page.add(name, subject, options);
  }
}

ExitStatus run_view(const Arguments& arguments, Environment& environment) {
  const std::string& path = arguments.value("PATH");
  const ReportOptions options(arguments);
  ViewPage page(environment.name_of(path));
  ExitStatus status = kSuccess;
  if (std::filesystem::is_directory(environment.resolve(path))) {
    const std::vector<std::string> files = final_stages_in(environment.resolve(path));
    if (files.empty()) throw Error(path + " has no modules");
    for (const std::string& file : files) {
      environment.progress("reading " + file);
      try {
        add_file(page, path + "/" + file, file, options, environment);
      } catch (const Error& error) {
        environment.err(std::string("hlod: error: ") + error.what() + "\n");
        page.add_broken(file, error.what());
        status = kFailure;
      }
    }
    environment.progress("");
  } else {
    add_file(page, path, environment.name_of(path), options, environment);
  }
  environment.out(page.html());
  return status;
}

}  // namespace

Command view_command() {
  std::vector<Parameter> parameters = {
      {.name = "PATH", .help = "A module, or a dump folder", .required = true}, output_parameter()};
  for (const Parameter& option : common_report_options()) {
    if (option.name != "--top") parameters.push_back(option);
  }
  return {.name = "view",
          .summary = "Write every report on a module or a dump as one page",
          .parameters = std::move(parameters),
          .examples = {"hlod view dump -o dump.html"},
          .run = run_view};
}

}  // namespace hlod
