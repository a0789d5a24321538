#include <cstdio>

#include "support/io/files.h"
#include "tests/fuzz/fuzz.h"

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    std::fprintf(stderr, "running %s\n", argv[i]);
    const std::string bytes = hlod::read_file(argv[i]);
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
}
