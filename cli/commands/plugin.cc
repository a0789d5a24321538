// hlod plugin new, build and dev.
#include "cli/authoring/workbench.h"
#include "cli/commands/commands.h"
#include "daemon/methods/parameters.h"

namespace hlod {
namespace {

Parameter folder_parameter() {
  return {.name = "DIR", .help = "The plugin's folder", .required = true};
}

Project project_from(const Arguments& arguments, Environment& environment) {
  return Project(environment.resolve(arguments.value("DIR")));
}

ExitStatus create(const Arguments& arguments, Environment& environment) {
  const Project project = project_from(arguments, environment);
  project.scaffold();
  const std::string& folder = arguments.value("DIR");
  environment.out("Wrote the pass '" + project.name() + "'. Try it with:\n  hlod plugin dev " +
                  folder + " " + folder + "/sample.hlo\n");
  return kSuccess;
}

ExitStatus build(const Arguments& arguments, Environment& environment) {
  const Project project = project_from(arguments, environment);
  project.build();
  environment.out(project.library_path() + "\n", Content::kData);
  return kSuccess;
}

ExitStatus develop(const Arguments& arguments, Environment& environment) {
  if (arguments.value("FILE") == "-") throw UsageError("standard input cannot be watched");
  Workbench::Options options{.module_path = arguments.value("FILE"),
                             .passes = arguments.value("--passes"),
                             .validate = !arguments.has("--no-validate"),
                             .limits = limits_from(arguments),
                             .stage = stage_from(arguments)};
  Workbench(project_from(arguments, environment), std::move(options), environment).run();
  return kSuccess;
}

}  // namespace

Command plugin_new_command() {
  return {.name = "plugin new",
          .summary = "Write a working pass named after DIR, with a sample and a test",
          .parameters = {folder_parameter()},
          .examples = {"hlod plugin new my-pass"},
          .run = create};
}

Command plugin_build_command() {
  return {.name = "plugin build",
          .summary = "Compile the sources in DIR and print the library's path",
          .parameters = {folder_parameter()},
          .examples = {"hlod plugin build my-pass", "CXXFLAGS=-O2 hlod plugin build my-pass"},
          .run = build};
}

Command plugin_dev_command() {
  return {.name = "plugin dev",
          .summary = "On every save, rebuild a pass and show what it does to a module",
          .parameters = {folder_parameter(),
                         {.name = "FILE", .help = "HLO text", .required = true},
                         {.name = "--passes",
                          .value_name = "LIST",
                          .help = "What to run (default: the plugin's passes)"},
                         {.name = "--no-validate", .help = "Do not evaluate before and after"},
                         stage_parameter(),
                         time_limit_parameter(),
                         memory_limit_parameter()},
          .examples = {"hlod plugin dev my-pass my-pass/sample.hlo",
                       "hlod plugin dev my-pass model.hlo --passes=my-pass,dce"},
          .run = develop};
}

}  // namespace hlod
