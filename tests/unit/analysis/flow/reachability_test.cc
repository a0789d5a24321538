#include "analysis/flow/reachability.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "analysis/flow/reach.h"
#include "ir/document/document.h"
#include "tests/support/random_module.h"

namespace hlod::test {
namespace {

TEST(Reachability, EqualsAPlainSearch) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    const Document document(random_module(seed));
    const Module& module = document.module();
    std::vector<Precedence> pairs;
    std::vector<bool> expected;
    for (const InstructionId later : module.instructions(module.entry())) {
      const std::vector<InstructionId> ancestors = reach(later, [&](InstructionId id, auto add) {
        for (const InstructionId operand : module[id].operands) add(operand);
        for (const InstructionId earlier : module.control_predecessors(id)) add(earlier);
      });
      for (const InstructionId earlier : module.instructions(module.entry())) {
        pairs.push_back({earlier, later});
        expected.push_back(earlier != later && std::ranges::count(ancestors, earlier) > 0);
      }
    }
    EXPECT_EQ(follow_from_edges(module, pairs), expected) << seed;
  }
}

}  // namespace
}  // namespace hlod::test
