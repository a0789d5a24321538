#include "driver.h"
#include "rule.h"

namespace hlod::algsimp {
namespace {

std::vector<Rule> listed_rules() {
  std::vector<Rule> rules;
  for (const Rewrite& rewrite : all_rewrites())
    rules.push_back({rewrite.name, rewrite.description});
  return rules;
}

Pass pass() {
  return {.name = "algsimp",
          .description = "Applies algebraic identities; exact unless fast-math is on",
          .run = simplify,
          .options = {{"fast-math", kFlagOption, "false",
                       "Allow rules that ignore rounding, signed zeros, infinities and NaN"},
                      {"count-visits", kFlagOption, "false",
                       "Add a remark that says how many instructions were visited"}},
          .rules = listed_rules()};
}

}  // namespace
}  // namespace hlod::algsimp

HLOD_PLUGIN(hlod::algsimp::pass())
