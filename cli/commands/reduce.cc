#include <absl/strings/str_cat.h>

#include <algorithm>
#include <chrono>
#include <string>

#include "cli/commands/commands.h"
#include "cli/input.h"
#include "cli/reduce/output.h"
#include "cli/reduce/shell_test.h"
#include "ir/syntax/printer.h"
#include "support/threads.h"

namespace hlod {
namespace {

using reduce::ShellTest;

constexpr ShellTest::Seconds kLimitForTheOriginal(3600), kLeastLimit(10);
constexpr int kSlackOverTheOriginal = 5;
constexpr size_t kMostOutputShown = 2000;

// Returns the time limit for the candidates.
ShellTest::Seconds test_the_original(ShellTest& test, const std::string& text,
                                     const Arguments& arguments) {
  const std::optional<int64_t> given = arguments.number("--time-limit");
  if (given == 0) throw UsageError("--time-limit must be at least 1");
  const ShellTest::Seconds limit =
      given ? ShellTest::Seconds(std::min<int64_t>(*given, INT32_MAX)) : kLimitForTheOriginal;
  const auto start = std::chrono::steady_clock::now();
  const bool is_interesting = test.first_interesting({&text, 1}, limit).has_value();
  const ShellTest::Seconds taken = std::chrono::steady_clock::now() - start;
  if (is_interesting) return given ? limit : std::max(kLeastLimit, kSlackOverTheOriginal * taken);
  const std::string output = test.output();
  throw Error(absl::StrCat(
      "the test must exit with 0 on the original module, but ",
      taken >= limit ? "it passed the time limit" : "it fails", output.empty() ? "" : ":\n",
      output.substr(output.size() - std::min(output.size(), kMostOutputShown))));
}

ExitStatus run_reduce(const Arguments& arguments, Environment& environment) {
  const std::string& output = arguments.value("-o");
  reduce::refuse_to_replace(arguments.value("FILE"), output, environment);
  const std::shared_ptr<HloFile> file = load_valid_file(arguments, environment);
  if (!file) return kFailure;
  if (file->units().size() > 1) throw Error("the file has several modules, and reduce takes one");
  // Candidates are printed, so the test has to be interested in the printed original.
  const std::string text = print_module(file->units().front()->module());
  ShellTest test(arguments.value("--test"));
  const ShellTest::Seconds limit = test_the_original(test, text, arguments);
  const int64_t jobs = arguments.number("--jobs").value_or(core_count());
  try {
    reduce::reduce_into(
        output, text,
        {.test = [&](auto candidates) { return test.first_interesting(candidates, limit); },
         .batch_size = static_cast<size_t>(std::max<int64_t>(jobs, 1))},
        environment);
  } catch (const reduce::Interrupted&) {
    throw Error("interrupted; the smallest module so far is in " + output);
  }
  return kSuccess;
}

}  // namespace

Command reduce_command() {
  return {
      .name = "reduce",
      .summary = "Shrink a module while a test stays interested in it",
      .parameters =
          {file_parameter(),
           {.name = "--test",
            .value_name = "CMD",
            .help = "A shell command that gets a module's path, and exits with 0 if interested",
            .required = true},
           {.name = "-o",
            .value_name = "OUT",
            .help = "Where the smallest module so far is kept",
            .required = true},
           {.name = "--jobs", .value_name = "N", .help = "Tests at once; by default one a core"},
           {.name = "--time-limit",
            .value_name = "SECONDS",
            .help = "For one test; by default five times the original's, and at least 10"}},
      .examples = {"hlod reduce model.hlo --test ./crashes.sh -o small.hlo",
                   "hlod reduce model.hlo --test 'grep -q all-gather' -o small.hlo"},
      .writes_output_itself = true,
      .run = run_reduce};
}

}  // namespace hlod
