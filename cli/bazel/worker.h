#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace hlod {

inline constexpr std::string_view kBazelWorkerFlag = "--persistent_worker";

// Serves Bazel's requests from standard input until it ends. `first_words` are those that Bazel
// started us with: they go before each request's own.
ExitStatus serve_bazel(const std::vector<std::string>& first_words, CommandLineRunner run,
                       Environment& process);

}  // namespace hlod
