// Every bundled pass, on random modules.
#include <gtest/gtest.h>

#include "daemon/workspace/run_passes.h"
#include "ir/eval/comparison.h"
#include "tests/support/random_module.h"
#include "tests/support/rounds.h"
#include "tests/unit/ir/eval/helpers.h"

namespace hlod::test {
namespace {

// Validation compares the module in memory on many inputs. Running the edited text too shows that
// nothing is lost on the way to the user's file.
bool changes_but_keeps_results(uint64_t seed, const std::string& passes) {
  std::string text = random_module(seed);
  if (passes.ends_with("schedule")) text.insert(text.find_first_of(",\n"), ", is_scheduled=true");
  SCOPED_TRACE(passes + " on random_module(" + std::to_string(seed) + ")");
  HloFile file(text);
  try {
    const PassResult result = run_passes(file, parse_pipeline(passes, PassTable::bundled()),
                                         {.edits = true, .validate = true});
    for (const PassReport& report : result.reports)
      EXPECT_EQ(report.verdict.find("unchecked"), std::string::npos) << report.verdict;
    file.apply(result.edits);
    EXPECT_EQ(describe_difference(run_seeded(verified(text)->module(), seed),
                                  run_seeded(verified(file.text())->module(), seed)),
              std::nullopt);
    return passes.ends_with("schedule") ? result.reports.back().changed : result.changed;
  } catch (const Error& error) {
    ADD_FAILURE() << error.what();
    return false;
  }
}

int count_changed(const std::string& passes, uint64_t modules) {
  const uint64_t first = first_seed(modules);
  int changed = 0;
  for (uint64_t seed = first; seed < first + modules; ++seed)
    changed += changes_but_keeps_results(seed, passes) ? 1 : 0;
  return changed;
}

TEST(Passes, EachKeepsResults) {
  ASSERT_FALSE(PassTable::bundled().passes().empty());
  for (const PassRef& pass : PassTable::bundled().passes()) {
    // A schedule is improved only in a module that is safe as written.
    const std::string& name = pass.info->name;
    const std::string passes = name.ends_with("schedule") ? "copy-insertion," + name : name;
    EXPECT_GT(count_changed(passes, 20), 0) << name << " never had any work";
  }
}

TEST(Passes, TogetherKeepResults) {
  EXPECT_GT(count_changed("licm{max-growth=inf},call-inliner,tuple-simplifier,fixed-point(algsimp,"
                          "constant_folding,cse,dce),licm",
                          rounds(30)),
            0);
}

}  // namespace
}  // namespace hlod::test
