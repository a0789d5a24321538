// The loop of `hlod plugin dev`.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/authoring/project.h"
#include "cli/environment.h"
#include "daemon/workspace/run_passes.h"

namespace hlod {

// The module stays parsed and its replica warm from one save to the next.
class Workbench {
 public:
  struct Options {
    std::string module_path;  // As the user wrote it.
    std::string passes;       // Empty for all of the plugin's.
    bool validate = true;
    PassLimits limits;
    std::optional<Stage> stage;
  };
  Workbench(Project project, Options options, Environment& environment)
      : project_(std::move(project)), options_(std::move(options)), environment_(environment) {}

  // Until the process is interrupted.
  void run();

 private:
  void round(bool source_changed, bool module_changed);
  void rebuild();
  void reread();
  void show();

  const Project project_;
  const Options options_;
  Environment& environment_;
  std::shared_ptr<const Plugin> plugin_;  // Null while the source is broken.
  std::shared_ptr<HloFile> file_;
};

}  // namespace hlod
