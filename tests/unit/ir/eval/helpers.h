#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/eval/comparison.h"
#include "ir/eval/evaluator.h"
#include "ir/eval/sample_values.h"
#include "support/error.h"
#include "tests/support/documents.h"

namespace hlod::test {

// Throws, and so fails the test, unless the text is a valid module.
inline std::unique_ptr<Document> verified(std::string text) {
  auto document = std::make_unique<Document>(std::move(text));
  for (const Diagnostic& diagnostic : all_diagnostics(*document)) {
    if (diagnostic.severity != Severity::kError) continue;
    throw Error(diagnostic.message + " in " +
                std::string(document->line(document->position_of(diagnostic.where.begin).line)));
  }
  return document;
}

inline std::vector<Literal> seeded_arguments(const Module& module, uint64_t seed) {
  Random random(seed);
  std::vector<Literal> arguments;
  for (const InstructionId id : module.parameters(module.entry()))
    arguments.push_back(sample_value(module[id].shape, Sampling::kMixed, random));
  return arguments;
}

struct Outcome {
  Literal result;
  std::vector<Effect> effects;
};

inline std::optional<std::string> describe_difference(const Outcome& before, const Outcome& after,
                                                      double tolerance = 0) {
  if (auto found = hlod::describe_difference(before.effects, after.effects, tolerance))
    return found;
  return hlod::describe_difference("the result", before.result, after.result, tolerance);
}

inline Outcome run_seeded(const Module& module, uint64_t seed) {
  EvaluationContext context({}, seed);
  return {evaluate(module, module.entry(), seeded_arguments(module, seed), context),
          context.effects()};
}

// To look further: --gtest_repeat=100 --gtest_shuffle, which gives each round other seeds.
inline uint64_t first_seed(uint64_t count) {
  return GTEST_FLAG_GET(shuffle) ? count * testing::UnitTest::GetInstance()->random_seed() : 0;
}

inline void expect_contains(const std::string& text, std::string_view part) {
  EXPECT_NE(text.find(part), std::string::npos) << "no `" << part << "` in: " << text;
}

template <typename Action>
void expect_error(Action action, std::string_view part) {
  try {
    action();
    ADD_FAILURE() << "no error, where one should say: " << part;
  } catch (const Error& error) {
    expect_contains(error.what(), part);
  }
}

}  // namespace hlod::test
