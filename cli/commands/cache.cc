#include <absl/strings/str_format.h>

#include "cache/store.h"
#include "cli/commands/commands.h"
#include "support/error.h"

namespace hlod {
namespace {

Store& cache_of(Environment& environment) {
  Store* store = environment.cache();
  if (store == nullptr) throw Error("there is no cache: neither XDG_CACHE_HOME nor HOME is set");
  return *store;
}

ExitStatus show_statistics(const Arguments& /*arguments*/, Environment& environment) {
  Store& store = cache_of(environment);
  const std::optional<Store::Statistics> statistics = store.statistics();
  if (!statistics) return kFailure;
  environment.out(
      absl::StrFormat("path: %s\nentries: %d\nbytes: %d\ncapacity: %d\nhits: %d\nmisses: %d\n",
                      store.path(), statistics->entries, statistics->bytes, store.capacity(),
                      statistics->hits, statistics->misses));
  return kSuccess;
}

ExitStatus clear(const Arguments& /*arguments*/, Environment& environment) {
  return cache_of(environment).clear() ? kSuccess : kFailure;
}

}  // namespace

Command cache_stats_command() {
  return {.name = "cache stats",
          .summary = "Show the size of the cache, and how often it answered",
          .examples = {"hlod cache stats"},
          .run = show_statistics};
}

Command cache_clear_command() {
  return {.name = "cache clear",
          .summary = "Forget every remembered result",
          .examples = {"hlod cache clear"},
          .run = clear};
}

}  // namespace hlod
