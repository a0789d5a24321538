#include "cli/report_input.h"

#include <optional>
#include <utility>

#include "cli/findings.h"
#include "daemon/reports/relevant_errors.h"
#include "daemon/workspace/diagnostics.h"
#include "support/error.h"

namespace hlod {

std::shared_ptr<HloFile> load_for_reports(const std::string& path,
                                          const std::vector<Impact>& impacts,
                                          Environment& environment) {
  std::shared_ptr<HloFile> file = environment.load(path);
  std::vector<Diagnostic> all;
  for (const auto& unit : file->units()) {
    for (Diagnostic& found : diagnostics_for_reports(*unit, impacts))
      all.push_back(std::move(found));
  }
  environment.report(path, describe(*file, all));
  return has_errors(all) ? nullptr : file;
}

Subject::Files files_around(const std::string& path, Environment& environment) {
  return {.path = path == "-" ? std::nullopt : std::optional(path),
          .read = [&environment](const std::string& other) -> std::optional<std::string> {
            try {
              return environment.read(other);
            } catch (const Error&) {
              return std::nullopt;
            }
          }};
}

}  // namespace hlod
