// Prints the seconds that printing a file's module takes the first time, which is how XLA is timed.
// No command shows the printer apart from the parser.
#include <chrono>
#include <cstdio>

#include "ir/document/document.h"
#include "ir/syntax/printer.h"
#include "support/huge_pages.h"
#include "support/io/files.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  hlod::tune_heap();
  const hlod::Document document(hlod::read_file(argv[1]));
  const auto start = std::chrono::steady_clock::now();
  const std::string text = hlod::print_module(document.module());
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%.9f\n", elapsed.count());
}
