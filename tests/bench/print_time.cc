// Prints the seconds that printing a file's module takes, at best of three. No command shows the
// printer apart from the parser.
#include <algorithm>
#include <chrono>
#include <cstdio>

#include "daemon/system/files.h"
#include "ir/text/document.h"
#include "ir/text/printer.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const hlod::Document document(hlod::read_file(argv[1]));
  auto best = std::chrono::duration<double>::max();
  for (int round = 0; round < 3; ++round) {
    const auto start = std::chrono::steady_clock::now();
    const std::string text = hlod::print_module(document.module());
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  std::printf("%.9f\n", best.count());
}
