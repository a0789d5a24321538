// .npy files, read as each element type and written again.
#include "ir/eval/npy.h"

#include <optional>

#include "support/error.h"
#include "tests/fuzz/fuzz.h"

namespace hlod::test {
namespace {

void fuzz(std::string_view bytes) {
  for (const ElementType type : {ElementType::kPred, ElementType::kS4, ElementType::kU8,
                                 ElementType::kBF16, ElementType::kS32, ElementType::kF32,
                                 ElementType::kF64, ElementType::kC64, ElementType::kC128}) {
    std::optional<Literal> array;
    try {
      array = read_npy(bytes, type);
    } catch (const Error&) {
      continue;
    }
    const std::string written = write_npy(*array);
    require(write_npy(read_npy(written, type)) == written, "the array changed in a round trip");
  }
}

}  // namespace
}  // namespace hlod::test

int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  hlod::test::fuzz({data, size});
  return 0;
}
