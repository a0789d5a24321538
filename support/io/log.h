// The log goes to standard error, never to standard output.
#pragma once

#include <array>
#include <string_view>

namespace hlod {

enum class LogLevel { kError, kWarning, kInfo, kDebug };
inline constexpr std::array<std::string_view, 4> kLogLevelNames = {"error", "warning", "info",
                                                                   "debug"};

void set_log_level(LogLevel level);  // Warnings and errors, until this is called.
bool is_logged(LogLevel level);
void log(LogLevel level, std::string_view message);

}  // namespace hlod
