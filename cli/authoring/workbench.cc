#include "cli/authoring/workbench.h"

#include <unistd.h>

#include <algorithm>

#include "cli/findings.h"
#include "daemon/workspace/diagnostics.h"
#include "daemon/workspace/presentation.h"
#include "daemon/workspace/text_diff.h"
#include "daemon/workspace/unified_diff.h"
#include "support/io/file_watcher.h"
#include "support/io/paths.h"
#include "support/unicode.h"

namespace hlod {
namespace {

bool wants_colour() { return isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr; }

Pipeline pipeline_for(const std::shared_ptr<const Plugin>& plugin, std::string passes) {
  PassTable table = PassTable::bundled();
  table.add(plugin);
  if (passes.empty()) {
    for (const PassInfo& pass : plugin->passes) passes += (passes.empty() ? "" : ",") + pass.name;
  }
  return parse_pipeline(passes, table);
}

}  // namespace

void Workbench::run() {
  const std::string module = absolute_path(environment_.resolve(options_.module_path));
  std::set<std::string> folders = {project_.folder()};
  for (const std::string& alias : aliases_of(module)) folders.insert(folder_of(alias));
  FileWatcher watcher;
  watcher.watch(folders);
  reread();  // A wrong path should end the command, and not be waited for.
  round(true, false);
  while (const std::optional<std::set<std::string>> changed = watcher.wait()) {
    const bool source_changed = std::ranges::any_of(
        *changed, [&](const std::string& path) { return project_.is_source(path); });
    const bool module_changed = concerns(*changed, module);
    if (source_changed || module_changed) round(source_changed, module_changed);
  }
}

void Workbench::round(bool source_changed, bool module_changed) {
  try {
    if (source_changed) plugin_.reset();
    if (module_changed) reread();
    if (!plugin_) rebuild();
    show();
  } catch (const std::runtime_error& error) {
    environment_.err(std::string("hlod: error: ") + error.what() + "\n");
  }
  environment_.out("-- waiting for a change to the source or the module; Ctrl-C ends --\n");
}

void Workbench::rebuild() {
  project_.build();
  plugin_ = load_user_plugin(project_.library_path(), options_.limits);
}

void Workbench::reread() {
  std::string bytes = environment_.read(options_.module_path);
  if (file_ && file_->is_plainly(ModuleFormat::kText) && is_plain_text(bytes)) {
    file_->apply(text_diff(file_->text(), bytes));
  } else {
    file_ = environment_.parse(std::move(bytes));
  }
}

void Workbench::show() {
  const std::string& name = options_.module_path;
  if (const std::vector<Diagnostic> diagnostics = diagnostics_of(*file_); has_errors(diagnostics)) {
    return environment_.report(name, describe(*file_, diagnostics));
  }
  const Pipeline pipeline = pipeline_for(plugin_, options_.passes);
  const PassResult result = run_passes(
      *file_, pipeline,
      {.edits = true, .remarks = true, .limits = options_.limits, .stage = options_.stage});
  const std::string diff =
      result.changed ? unified_diff(*file_, name, result.edits) : "nothing changed\n";
  environment_.out(wants_colour() ? colour_diff(printable(diff)) : printable(diff),
                   Content::kStyled);
  environment_.out(render_remarks(*file_, name, result) + render_reports(result));
  if (!result.changed || !options_.validate) return;

  // A run of its own, so that the diff does not wait for the evaluator.
  PassResult checked = run_passes(*file_, pipeline,
                                  {.validate = true,
                                   .allow_unchecked = true,
                                   .limits = options_.limits,
                                   .stage = options_.stage});
  for (PassReport& report : checked.reports) report.log.clear();
  environment_.out(render_reports(checked));
}

}  // namespace hlod
