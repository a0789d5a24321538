#include "cli/caching/user_cache.h"

#include <absl/strings/numbers.h>
#include <gnu/libc-version.h>

#include <cstdio>
#include <cstdlib>

#include "support/io/paths.h"
#include "support/io/version.h"
#include "support/unicode.h"

namespace hlod {
namespace {

constexpr uint32_t kDefaultMegabytes = 1024;

void warn(const std::string& message) {
  std::fprintf(stderr, "hlod: warning: %s\n", printable(message).c_str());
}

int64_t capacity() {
  uint32_t megabytes = kDefaultMegabytes;
  const char* setting = std::getenv("HLOD_CACHE_MEGABYTES");
  if (setting != nullptr && !absl::SimpleAtoi(setting, &megabytes)) {
    throw UsageError("HLOD_CACHE_MEGABYTES must be a whole number");
  }
  return int64_t{megabytes} << 20;
}

}  // namespace

std::unique_ptr<Store> open_user_cache() {
  const std::string folder = cache_folder();
  return folder.empty() ? nullptr : std::make_unique<Store>(folder, capacity(), warn);
}

Store* cache_for(const Arguments& arguments, Environment& environment) {
  return arguments.has("--no-cache") ? nullptr : environment.cache();
}

// Folded constants come from the C library's arithmetic; all else is linked in.
DigestBuilder key_for(std::string_view kind) {
  return DigestBuilder().add(build_id()).add(gnu_get_libc_version()).add(kind);
}

}  // namespace hlod
