#include "plugins/host/api/binding.h"

#include <absl/strings/str_cat.h>

namespace hlod {

void check_index(int64_t index, int64_t count, const char* what) {
  if (index >= 0 && index < count) return;
  throw Error(absl::StrCat("asked for ", what, " ", index, " where there are ", count));
}

void binding::fail_with_current_exception(Run& run) {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    run.fail("ran out of memory");
  } catch (const std::exception& error) {
    run.fail(error.what());
  }
}

}  // namespace hlod
