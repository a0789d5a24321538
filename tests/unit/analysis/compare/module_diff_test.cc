#include "analysis/compare/module_diff.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "ir/core/attribute_views.h"
#include "ir/document/document.h"
#include "tests/support/documents.h"
#include "tests/support/rounds.h"

namespace hlod {
namespace {

const std::vector<std::string> kSamples = {
    "jax/transformer_scan.hlo", "jax/decode.optimized.hlo", "jax/lstm.hlo",
    "jax/convnet.hlo",          "jax/branches.hlo",         "jax/beam_search.optimized.hlo"};

std::vector<InstructionId> all_instructions(const Module& module) {
  std::vector<InstructionId> ids;
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) ids.push_back(id);
  }
  return ids;
}

// New names, another valid order and, if asked, no metadata. Ids stay, but the diff does not look.
void disguise(Module& module, std::mt19937& random, bool drops_metadata) {
  for (const InstructionId id : all_instructions(module)) {
    Instruction instruction = module[id];
    instruction.name = absl::StrCat("v", random(), ".", id.index);
    if (drops_metadata) instruction.attributes.erase(Attr::kMetadata);
    module.update(id, std::move(instruction));
    InstructionId before = id;
    for (size_t steps = random() % 30; steps > 0; --steps) {
      const InstructionId earlier = module.previous(before);
      if (!earlier || std::ranges::count(module[id].operands, earlier) > 0 ||
          std::ranges::count(module.control_predecessors(id), earlier) > 0) {
        break;
      }
      before = earlier;
    }
    module.move(id, before);
  }
  for (const ComputationId id : module.computations()) {
    Computation computation = module[id];
    computation.name = absl::StrCat("f", id.index);
    module.update(id, std::move(computation));
  }
}

// Returns what a diff must list, or none if that kind of edit does not fit the instruction.
InstructionId edit_at_random(Module& module, InstructionId id, std::mt19937& random) {
  Instruction edited = module[id];
  if (edited.operands.empty()) return {};
  const uint32_t index = random() % edited.operands.size();
  const InstructionId operand = edited.operands[index];
  switch (random() % 4) {
    case 0:
      if (edited.operands.size() != 2 || !info(edited.opcode).attributes.empty()) return {};
      edited.opcode = edited.opcode == Opcode::kAdd ? Opcode::kMultiply : Opcode::kAdd;
      break;
    case 1: {
      const InstructionId inserted = module.add(module.parent(id),
                                                {.name = Name(module.unused_name("inserted")),
                                                 .opcode = Opcode::kCopy,
                                                 .shape = module[operand].shape,
                                                 .operands = {operand}},
                                                id);
      module.set_operand(id, index, inserted);
      return inserted;
    }
    case 2: {
      InstructionId other = module.previous(id);
      while (other && (other == operand || module[other].shape != module[operand].shape ||
                       module[other].opcode == module[operand].opcode)) {
        other = module.previous(other);
      }
      if (!other) return {};
      edited.operands[index] = other;
      break;
    }
    default:
      set_marked_in_place(edited.attributes, true);
  }
  module.update(id, std::move(edited));
  return id;
}

std::string described(const Module& before, const Module& after) {
  std::vector<std::string> lines;
  for (const auto& [old, now, changes] : diff_modules(before, after).instructions) {
    lines.push_back(!old   ? "+" + after[now].name
                    : !now ? "-" + before[old].name
                           : after[now].name.str());
    for (const Change& change : changes) lines.back() += ":" + change.kind;
  }
  return absl::StrJoin(lines, " ");
}

std::string described(const std::string& before, const std::string& after) {
  return described(Document(before).module(), Document(after).module());
}

// Each layer calls the same function, and has its own weight.
std::string tower(int layers, const std::map<int, std::string>& other_activations = {}) {
  std::string callees, body = "h0 = f32[4] parameter(0)\n";
  const auto function = [](const std::string& name, const std::string& opcode) {
    return absl::StrCat(name, " {\n", name, ".x = f32[4] parameter(0)\nROOT ", name, ".y = f32[4] ",
                        opcode, "(", name, ".x)\n}\n");
  };
  for (int i = 1; i <= layers; ++i) {
    const auto other = other_activations.find(i);
    const std::string callee = other == other_activations.end() ? "act" : absl::StrCat("act", i);
    if (callee != "act") callees += function(callee, other->second);
    absl::StrAppend(&body, "w", i, " = f32[4] parameter(", i, ")\nm", i, " = f32[4] multiply(h",
                    i - 1, ", w", i, ")\nh", i, " = f32[4] call(m", i, "), to_apply=", callee,
                    "\n");
  }
  return absl::StrCat(function("act", "tanh"), callees, "ENTRY main {\n", body, "}\n");
}

TEST(ModuleDiff, NamesOrderAndMetadataAreNoDifference) {
  std::mt19937 random(1);
  for (const std::string& path : kSamples) {
    Document before(test::sample(path)), after(test::sample(path));
    disguise(after.module(), random, true);
    EXPECT_EQ(described(before.module(), after.module()), "") << path;
    const std::vector<InstructionId> partners = counterparts(before.module(), after.module());
    for (const InstructionId id : all_instructions(after.module())) {
      ASSERT_TRUE(partners[id.index]) << path;
    }
  }
}

TEST(ModuleDiff, FindsRandomEditsAndLittleElse) {
  const int cases = test::rounds(120);
  int passed = 0;
  for (int seed = 0; seed < cases; ++seed) {
    std::mt19937 random(seed);
    const std::string text = test::sample(kSamples[seed % kSamples.size()]);
    Document before(text), after(text);
    const std::vector<InstructionId> ids = all_instructions(after.module());
    std::set<InstructionId> visited, edited;
    for (const size_t count = 1 + random() % 8; edited.size() < count;) {
      const InstructionId id = ids[random() % ids.size()];
      if (!visited.insert(id).second) continue;
      if (const InstructionId done = edit_at_random(after.module(), id, random))
        edited.insert(done);
    }
    disguise(after.module(), random, seed % 4 < 2);
    const ModuleDiff diff = diff_modules(before.module(), after.module());
    const bool is_brief = diff.instructions.size() <= 2 * edited.size();
    for (const Difference& difference : diff.instructions) edited.erase(difference.after);
    passed += is_brief && edited.empty() ? 1 : 0;
  }
  RecordProperty("passed", passed);
  EXPECT_GE(100 * passed, 95 * cases);
}

TEST(ModuleDiff, AChangeToOneOfEqualLayersStaysInIt) {
  EXPECT_EQ(described(tower(12), tower(12, {{7, "sine"}})), "act7.y:opcode");
  EXPECT_EQ(described(tower(12), tower(12, {{7, "tanh"}})), "");
}

TEST(ModuleDiff, WorkGrowsWithTheModule) {
  const auto work = [](int layers) {
    const Document before(tower(layers)), after(tower(layers, {{layers / 2, "sine"}}));
    return diff_modules(before.module(), after.module()).work;
  };
  EXPECT_LE(work(1000), 11 * work(100));
}

TEST(ModuleDiff, NamesEachKindOfChange) {
  const auto module = [](const std::string& line) {
    return "e {\np = f32[2,2] parameter(0)\nq = f32[2,2] parameter(1)\nk = f32[] constant(1)\n" +
           line + "\nROOT t = (f32[2,2], f32[]) tuple(x, k)\n}";
  };
  const std::string plain = module("x = f32[2,2] transpose(p), dimensions={1,0}");
  for (const auto& [line, expected] : std::map<std::string, std::string>{
           {"x = f32[2,2]{0,1} transpose(p), dimensions={1,0}", "x:layout"},
           {"x = f32[2,2] transpose(p), dimensions={0,1}", "x:attribute"},
           {"x = f32[2,2] transpose(p), dimensions={1,0}, sharding={replicated}", "x:sharding"},
           {"x = f32[2,2] transpose(q), dimensions={1,0}", "x:operand"},
           {"x = f32[2,2] transpose(p), dimensions={1,0}, control-predecessors={q}", "x:control"},
           {"n = f32[2,2] negate(p)\nx = f32[2,2] transpose(n), dimensions={1,0}", "+n"}}) {
    EXPECT_EQ(described(plain, module(line)), expected);
  }
  EXPECT_EQ(described("e {\nk = f32[] constant(1)\n}", "e {\nk = f32[] constant(2)\n}"), "k:value");
  EXPECT_EQ(described("e {\np = f32[2] parameter(0)\nn = f32[2] negate(p)\n}",
                      "e {\np = f32[3] parameter(0)\nn = f32[3] negate(p)\n}"),
            "p:shape n:shape");
}

}  // namespace
}  // namespace hlod
