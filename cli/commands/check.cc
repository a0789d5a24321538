#include <algorithm>
#include <filesystem>

#include "cli/caching/cached_run.h"
#include "cli/caching/user_cache.h"
#include "cli/commands/check_report.h"
#include "cli/commands/commands.h"
#include "daemon/workspace/diagnostics.h"
#include "daemon/workspace/dump_folder.h"
#include "support/error.h"
#include "support/mutex.h"
#include "support/threads.h"

namespace hlod {
namespace {

std::vector<std::string> expand_folders(const std::vector<std::string>& operands,
                                        const Environment& environment) {
  std::vector<std::string> paths;
  for (const std::string& operand : operands) {
    std::error_code unreadable;  // Reading it will say why.
    if (operand == "-" ||
        !std::filesystem::is_directory(environment.resolve(operand), unreadable)) {
      paths.push_back(operand);
      continue;
    }
    const std::vector<std::string> found = modules_in_folder(environment.resolve(operand));
    if (found.empty()) throw Error("found no HLO text in the folder " + operand);
    for (const std::string& name : found) paths.push_back(std::filesystem::path(operand) / name);
  }
  return paths;
}

CheckedFile check_file(const std::string& path, CheckOptions options, Store* cache,
                       Environment& environment) {
  CheckedFile result{.name = environment.name_of(path)};
  try {
    result.findings = cached_findings(cache, path, options, environment);
  } catch (const Error& error) {
    result.failure = error.what();
  }
  return result;
}

// Checks files on several threads, and reports them in the order in which they were named.
class Checker {
 public:
  Checker(const Arguments& arguments, Environment& environment)
      : environment_(environment),
        cache_(cache_for(arguments, environment)),
        paths_(expand_folders(arguments.values("FILE"), environment)),
        options_{.layout_sensitive = arguments.has("--layout-sensitive"),
                 .strict = arguments.has("--strict")},
        results_(paths_.size()),
        is_done_(paths_.size()) {}

  std::vector<CheckedFile> run(size_t threads, bool writes_text) {
    constexpr std::chrono::milliseconds kCheckingAFile(2);
    parallel_for(
        paths_.size(), paths_.size() * kCheckingAFile, [&](size_t i) { check(i, writes_text); },
        threads);
    environment_.progress("");
    return std::move(results_);
  }

 private:
  void check(size_t i, bool writes_text) {
    results_[i] = check_file(paths_[i], options_, cache_, environment_);
    const MutexLock lock(mutex_);
    is_done_[i] = true;
    while (writes_text && written_ < paths_.size() && is_done_[written_]) {
      write_text(results_[written_++]);
    }
    if (++done_ < paths_.size()) {
      environment_.progress("checked " + std::to_string(done_) + " of " +
                            std::to_string(paths_.size()) + " files");
    }
  }

  void write_text(const CheckedFile& file) {
    if (!file.failure.empty()) environment_.err("hlod: error: " + file.failure + "\n");
    if (!file.findings.empty()) environment_.err(render(file.name, file.findings));
  }

  Environment& environment_;
  Store* const cache_;
  const std::vector<std::string> paths_;
  const CheckOptions options_;
  std::vector<CheckedFile> results_;
  Mutex mutex_;
  std::vector<bool> is_done_ ABSL_GUARDED_BY(mutex_);
  size_t done_ ABSL_GUARDED_BY(mutex_) = 0, written_ ABSL_GUARDED_BY(mutex_) = 0;
};

ExitStatus check(const Arguments& arguments, Environment& environment) {
  const bool json = arguments.has("--json"), sarif = arguments.has("--sarif");
  if (json && sarif) throw UsageError("give either --json or --sarif");
  if (std::ranges::count(arguments.values("FILE"), "-") > 1) {
    throw UsageError("standard input can be read only once");
  }
  const int64_t threads = arguments.number("--jobs").value_or(core_count());
  const std::vector<CheckedFile> files =
      Checker(arguments, environment).run(threads, /*writes_text=*/!json && !sarif);
  if (json) environment.out(json_report(files).dump_indented());
  if (sarif) environment.out(sarif_report(files, environment.directory()).dump_indented());
  return std::ranges::all_of(files, &CheckedFile::passed) ? kSuccess : kFailure;
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .summary = "Parse and verify modules",
          .parameters =
              {{.name = "FILE",
                .help = "HLO text, a folder such as --xla_dump_to writes, or - for standard input",
                .required = true,
                .repeated = true},
               {.name = "--layout-sensitive", .help = "Layouts must agree too"},
               {.name = "--strict", .help = "Unknown opcodes and attributes are errors"},
               {.name = "--json", .help = "Write the diagnostics to standard output as JSON"},
               {.name = "--sarif", .help = "Write them as SARIF 2.1.0"},
               output_parameter(),
               {.name = "--jobs",
                .value_name = "N",
                .help = "Files at a time (default: one per core)"}},
          .examples = {"hlod check model.hlo", "hlod check --daemon --strict model.hlo",
                       "hlod check /tmp/xla_dump --sarif -o hlo.sarif"},
          .is_pure = true,
          .run = check};
}

}  // namespace hlod
