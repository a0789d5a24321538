#include "daemon/reports/blame.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/commands/commands.h"
#include "daemon/workspace/dump_folder.h"
#include "support/error.h"

namespace hlod {
namespace {

std::vector<DumpedModule> modules_with_passes(const Arguments& arguments,
                                              Environment& environment) {
  const std::string &folder = arguments.value("DIR"), &wanted = arguments.value("--module");
  if (!std::filesystem::is_directory(environment.resolve(folder))) {
    throw Error(folder + " is not a folder");
  }
  auto modules = dumped_modules(modules_in_folder(environment.resolve(folder)));
  std::erase_if(modules, [](const DumpedModule& module) { return !module.has_passes; });
  if (modules.empty()) {
    throw Error(folder + " has no dumps of single passes; compile with " +
                "XLA_FLAGS='--xla_dump_to=DIR --xla_dump_hlo_pass_re=.*'");
  }
  std::erase_if(modules, [&](const DumpedModule& module) {
    return module.name.find(wanted) == std::string::npos;
  });
  if (modules.empty()) throw Error("no module in " + folder + " has '" + wanted + "' in its name");
  return modules;
}

void write_trends(const std::vector<DumpedModule>& modules, const DumpLoader& load, bool as_json,
                  Environment& environment) {
  Json::Array all;
  Listing listing;
  for (const DumpedModule& module : modules) {
    const PassTrend trend(module, load);
    all.push_back(trend.json());
    listing.push_back(trend.section());
  }
  environment.out(as_json ? Json(Json::Object{{"modules", all}}).dump_indented()
                          : listing_text(listing));
}

Blame blame_in_one(const std::vector<DumpedModule>& modules, const std::string& name,
                   const DumpLoader& load) {
  std::optional<Blame> only;
  for (const DumpedModule& module : modules) {
    std::optional<Blame> found = blame(module, name, load);
    if (found && only) {
      throw Error("both " + only->module + " and " + found->module + " have an instruction '" +
                  name + "'; choose with --module");
    }
    if (found) only = std::move(found);
  }
  if (!only) throw Error("no dump has an instruction '" + name + "'");
  return *only;
}

ExitStatus run_blame(const Arguments& arguments, Environment& environment) {
  const std::vector<DumpedModule> modules = modules_with_passes(arguments, environment);
  const DumpLoader load = [&](const std::string& file) {
    environment.progress("reading " + file);
    std::shared_ptr<HloFile> loaded = environment.load(arguments.value("DIR") + "/" + file);
    environment.progress("");
    // What the parser left out of a broken dump would seem to be created by the next pass.
    for (const Diagnostic& found : loaded->units().front()->document().diagnostics()) {
      if (found.severity == Severity::kError) throw Error(file + ": " + found.message);
    }
    return loaded;
  };
  const bool as_json = arguments.has("--json");
  if (const std::string& name = arguments.value("NAME"); name.empty()) {
    write_trends(modules, load, as_json, environment);
  } else {
    const Blame found = blame_in_one(modules, name.substr(name.starts_with('%') ? 1 : 0), load);
    environment.out(as_json ? found.json().dump_indented() : listing_text(found.listing()));
  }
  return kSuccess;
}

}  // namespace

Command blame_command() {
  return {.name = "blame",
          .summary = "Name the XLA passes that created and changed an instruction",
          .parameters = {{.name = "DIR",
                          .help = "A dump that was made with --xla_dump_hlo_pass_re=.*",
                          .required = true},
                         {.name = "NAME",
                          .help = "An instruction; without it, show the module pass by pass"},
                         {.name = "--module",
                          .value_name = "TEXT",
                          .help = "Only the modules with this in their name"},
                         {.name = "--json", .help = "Write it as JSON"},
                         output_parameter()},
          .examples = {"hlod blame dump copy.12", "hlod blame dump --module jit_step"},
          .run = run_blame};
}

}  // namespace hlod
