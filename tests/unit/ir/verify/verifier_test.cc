#include "ir/verify/verifier.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>

#include "ir/core/transaction.h"
#include "ir/document/document.h"
#include "ir/verify/contiguous_slice.h"
#include "ir/verify/shape_inference.h"
#include "support/error.h"
#include "tests/support/documents.h"

namespace hlod::test {
namespace {

using Lines = std::vector<std::string>;

// With every id that a fault holds, since both verifiers look at one module.
Lines described(const Verifier& verifier) {
  const auto place = [](const Anchor& at) {
    return absl::StrCat(at.instruction.index, "/", at.computation.index, "/", at.part, "/",
                        at.operand, "/", static_cast<int>(at.attribute), " ");
  };
  Lines lines;
  for (const Fault& fault : verifier.faults()) {
    lines.push_back(absl::StrCat(place(fault.where), static_cast<int>(fault.severity), fault.code,
                                 " ", fault.message, fault.fix.value_or("")));
    for (const Fault::Related& related : fault.related) lines.back() += place(related.where);
  }
  std::ranges::sort(lines);
  return lines;
}

Lines fresh_faults(const Module& module, VerifierOptions options) {
  Verifier verifier(module, options);
  verifier.update();
  return described(verifier);
}

// The modules of the message tests: between them they have every kind of dependency.
std::vector<std::string> sample_modules() {
  const std::filesystem::directory_iterator folder("tests/data/verify");
  std::vector<std::string> modules;
  for (const auto& path : std::set<std::filesystem::path>(begin(folder), end(folder))) {
    modules.emplace_back();
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      if (line == "// -----") modules.emplace_back();
      if (line.find("//") == std::string::npos) modules.back() += line + "\n";
    }
  }
  return modules;
}

// A word or a number, so that most edits still parse.
Span random_word(const std::string& text, std::mt19937& random) {
  const auto is_inside = [&](size_t i) { return std::isalnum(text[i]) != 0 || text[i] == '-'; };
  size_t begin = random() % text.size();
  while (!is_inside(begin)) begin = random() % text.size();
  size_t end = begin;
  while (begin > 0 && is_inside(begin - 1)) --begin;
  while (end < text.size() && is_inside(end)) ++end;
  return {begin, end};
}

Span random_line(const Document& document, std::mt19937& random) {
  const size_t line = random() % (document.line_count() - 1);
  return {document.line_start(line), document.line_start(line + 1)};
}

TextEdit random_edit(const Document& document, std::mt19937& random) {
  const std::string text = document.text();
  const Span line = random_line(document, random);
  switch (random() % 6) {
    case 0:
      return {line, ""};
    case 1:
      return {line, document.text(random_line(document, random))};
    case 2:
      return {{line.begin, line.begin}, "ROOT "};
    default:
      break;
  }
  const Span word = random_word(text, random);
  if (std::isdigit(text[word.begin]) != 0) return {word, std::to_string(random() % 4)};
  return {word, document.text(random_word(text, random))};
}

TEST(IncrementalVerifier, EqualsAFreshOneAfterTextEdits) {
  std::mt19937 random(1);
  for (const std::string& text : sample_modules()) {
    Document document(text);
    const VerifierOptions options{.layout_sensitive = random() % 2 == 0};
    Verifier verifier(document.module(), options);
    std::vector<TextEdit> undo;
    for (int step = 0; step < 600; ++step) {
      const bool mends = undo.size() > random() % 4;
      const TextEdit edit = mends ? undo.back() : random_edit(document, random);
      if (mends) {
        undo.pop_back();
      } else {
        undo.push_back(
            {{edit.span.begin, edit.span.begin + edit.text.size()}, document.text(edit.span)});
      }
      document.replace(edit.span, edit.text);
      if (random() % 4 == 0) continue;
      verifier.update();
      ASSERT_EQ(described(verifier), fresh_faults(document.module(), options)) << document.text();
    }
  }
}

// As a faulty pass might: nothing here has been through the parser's checks.
void mutate(Module& module, std::mt19937& random) {
  std::vector<InstructionId> all;
  for (ComputationId computation : module.computations()) {
    for (InstructionId id : module.instructions(computation)) all.push_back(id);
  }
  const InstructionId id = all[random() % all.size()];
  const Instruction& other = module[all[random() % all.size()]];
  const ComputationId parent = module.parent(id);
  Instruction changed = module[id];
  // clang-format off
  switch (random() % 9) {
    case 0: changed.shape = other.shape; break;
    case 1: changed.attributes = other.attributes; break;
    case 2: changed.opcode = other.opcode; break;
    case 3: changed.parameter_number = static_cast<int32_t>(random() % 3); break;
    case 4: return module.set_root(parent, id);
    case 5: return module.set_entry(parent);
    case 6:
      if (changed.operands.empty()) return module.move(id, module.first(parent));
      return module.set_operand(id, 0, module.first(parent));
    case 7:
      if (!changed.callees.empty()) changed.callees[0] = module.first_computation();
      break;
    default:
      if (module.uses(id).empty() && module.size(parent) > 1) return module.remove(id);
  }
  // clang-format on
  module.update(id, std::move(changed));
}

TEST(IncrementalVerifier, EqualsAFreshOneThroughTransactions) {
  std::mt19937 random(2);
  for (const std::string& text : sample_modules()) {
    Document document(text);
    Module& module = document.module();
    Verifier verifier(module);
    const Lines original = fresh_faults(module, {});
    for (int round = 0; round < 80; ++round) {
      Transaction transaction(module);
      for (int step = 0; step < 4; ++step) {
        mutate(module, random);
        verifier.update();
        ASSERT_EQ(described(verifier), fresh_faults(module, {})) << text;
      }
      transaction.undo();
      verifier.update();
      ASSERT_EQ(described(verifier), original) << text;
    }
  }
}

// An entry with `width` parameters, a call on each, and a tuple of them all.
std::string wide_module(int width) {
  std::string scalars, body, calls;
  for (int i = 0; i < width; ++i) {
    absl::StrAppend(&scalars, i == 0 ? "" : ", ", "f32[]");
    absl::StrAppend(&calls, i == 0 ? "" : ", ", "c", i);
    absl::StrAppend(&body, "  p", i, " = f32[] parameter(", i, ")\n  c", i, " = f32[] call(p", i,
                    "), to_apply=callee\n");
  }
  return absl::StrCat("HloModule m, entry_computation_layout={(", scalars, ")->(", scalars, ")}\n",
                      "callee {\n  x = f32[] parameter(0)\n  ROOT y = f32[] negate(x)\n}\n",
                      "ENTRY e {\n", body, "  ROOT t = (", scalars, ") tuple(", calls, ")\n}\n");
}

TEST(IncrementalVerifier, FollowsWhetherAComputationIsPartitioned) {
  const std::string text = R"(HloModule m, num_partitions=4
ENTRY main_spmd {
  x = f32[4] parameter(0)
  ROOT y = f32[4] negate(x), sharding={devices=[2]<=[2]}
})";
  Document document(text);
  Verifier verifier(document.module());
  verifier.update();
  EXPECT_EQ(described(verifier).size(), 0);
  const size_t at = text.find("_spmd");
  document.replace({at, at + 5}, "");
  verifier.update();
  EXPECT_EQ(described(verifier).size(), 1);
}

TEST(IncrementalVerifier, WorkFollowsTheEditAndNotTheModule) {
  const std::pair<std::string, std::string> edits[] = {
      {"negate(x)", "abs(x)"},
      {"ROOT y = f32[] negate(x)", "y = f32[] negate(x)\n  ROOT z = f32[] negate(y)"},
      {"negate(x)", "negate(x"},
      {"p3 = f32[]", "p3 = s32[]"},
      {"parameter(3)", "parameter(2)"},
      {"tuple(c0,", "tuple(c1,"},
  };
  for (const auto& edit : edits) {
    const auto &from = edit.first, &to = edit.second;
    const auto work_at = [&](int width) {
      Document document(wide_module(width));
      Verifier verifier(document.module());
      verifier.update();
      const uint64_t before = verifier.work();
      replace_first(document, from, to);
      verifier.update();
      return verifier.work() - before;
    };
    EXPECT_EQ(work_at(1000), work_at(10)) << to;
    EXPECT_LT(work_at(10), 10U) << to;
  }
}

TEST(Verifier, NamesOneElementOfAWideTuple) {
  const Document document(absl::StrReplaceAll(
      wide_module(1000), {{"ROOT t", "k = s32[] constant(0)\nROOT t"}, {" c700,", " k,"}}));
  Verifier verifier(document.module());
  verifier.update();
  ASSERT_EQ(verifier.faults().size(), 1U);
  EXPECT_EQ(verifier.faults()[0].message,
            "result of tuple: expected s32[] at element {700}, found f32[]");
}

TEST(ShapeInference, GivesAShapeOrNoneOrAnError) {
  const Document document(R"(ENTRY e {
    a = f32[2,3] parameter(0)
    b = bf16[3,5] parameter(1)
    dot = f32[] dot(b, a), lhs_contracting_dims={0}, rhs_contracting_dims={1}
    reshape = f32[6] reshape(a)
    add = f32[2,3] add(a, b)
  })");
  const Module& module = document.module();
  const auto infer = [&](std::string_view name) {
    Instruction instruction = module[module.find(module.entry(), name)];
    instruction.shape = Shape();
    return infer_shape(module, instruction);
  };
  EXPECT_EQ(infer("dot"), Shape::array(ElementType::kF32, {5, 2}));
  EXPECT_EQ(infer("reshape"), std::nullopt);
  EXPECT_THROW(infer("add"), Error);
}

TEST(ContiguousSlice, StartsAtItsFirstElement) {
  const struct {
    std::string operand, result, ranges;
    std::optional<int64_t> offset;
  } cases[] = {
      {"f32[4,6]{1,0}", "f32[2,6]{1,0}", "[1:3], [0:6]", 24},
      {"f32[4,6]{1,0}", "f32[1,3]{0,1}", "[2:3], [1:4]", 52},
      {"f32[4,6]{0,1}", "f32[4,2]{0,1}", "[0:4], [3:5]", 48},
      {"f32[4,6]{1,0}", "f32[0,2]{1,0}", "[2:2], [1:3]", 0},
      {"s4[8]{0:E(4)}", "s4[2]{0:E(4)}", "[4:6]", 2},
      {"s4[8]{0:E(4)}", "s4[2]{0:E(4)}", "[3:5]", std::nullopt},
      {"f32[4,6]{1,0}", "f32[4,2]{1,0}", "[0:4], [3:5]", std::nullopt},
      {"f32[4,6]{1,0}", "f32[2,6]{0,1}", "[1:3], [0:6]", std::nullopt},
      {"f32[8]{0}", "f32[4]{0}", "[0:8:2]", std::nullopt},
      {"f32[8]{0}", "bf16[4]{0}", "[0:4]", std::nullopt},
      {"f32[8]{0}", "f32[4]{0:S(1)}", "[0:4]", std::nullopt},
      {"f32[8]{0}", "f32[4]{0}", "[6:10]", std::nullopt},
      {"f32[4,6]{1,0:T(2,2)}", "f32[1,6]{1,0:T(2,2)}", "[1:2], [0:6]", std::nullopt},
  };
  for (const auto& [operand, result, ranges, offset] : cases) {
    const Document document(absl::StrCat("ENTRY e {\n p = ", operand, " parameter(0)\n s = ",
                                         result, " slice(p), slice={", ranges, "}\n}"));
    const Module& module = document.module();
    const InstructionId slice = module[module.entry()].root;
    EXPECT_EQ(contiguous_slice_offset(module.operand(slice, 0).shape, module[slice]), offset)
        << operand << ranges;
  }
}

}  // namespace
}  // namespace hlod::test
