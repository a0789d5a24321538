// The user's store of results, and what goes into its keys.
#pragma once

#include <memory>
#include <string_view>

#include "cache/store.h"
#include "cli/command.h"

namespace hlod {

// Under XDG_CACHE_HOME, as large as HLOD_CACHE_MEGABYTES says. It warns on standard error.
// Null for a user who has no home.
std::unique_ptr<Store> open_user_cache();

// Null where the environment or `--no-cache` rules it out.
Store* cache_for(const Arguments& arguments, Environment& environment);

// A key's first parts: this build of hlod, and the kind of result.
DigestBuilder key_for(std::string_view kind);

}  // namespace hlod
