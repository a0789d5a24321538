// Prints the seconds that evaluating a file's module takes on seeded arguments: the best of as many
// runs as fit a second. `hlod run` would add the time to read and write them.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <limits>
#include <vector>

#include "ir/document/document.h"
#include "ir/eval/evaluator.h"
#include "ir/eval/sample_values.h"
#include "support/io/files.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const hlod::Document document(hlod::read_file(argv[1]));
  const hlod::Module& module = document.module();
  hlod::Random random(0);
  std::vector<hlod::Literal> arguments;
  for (const hlod::InstructionId id : module.parameters(module.entry()))
    arguments.push_back(sample_value(module[id].shape, hlod::Sampling::kOrdinary, random));
  double best = std::numeric_limits<double>::infinity();
  for (double total = 0; total < 1;) {
    const auto start = std::chrono::steady_clock::now();
    evaluate(module, module.entry(), arguments,
             {.steps = int64_t{1} << 50, .bytes = int64_t{16} << 30});
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    best = std::min(best, elapsed.count());
    total += elapsed.count();
  }
  std::printf("%.9f\n", best);
}
