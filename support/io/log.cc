#include "support/io/log.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <ctime>
#include <string>

#include "support/unicode.h"

namespace hlod {
namespace {

std::atomic<LogLevel> threshold = LogLevel::kWarning;

}  // namespace

void set_log_level(LogLevel level) { threshold = level; }

bool is_logged(LogLevel level) { return level <= threshold; }

void log(LogLevel level, std::string_view message) {
  if (!is_logged(level)) return;
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> stamp{};
  std::string line(stamp.data(),
                   std::strftime(stamp.data(), stamp.size(), "%FT%TZ ", gmtime_r(&now, &parts)));
  line.append(kLogLevelNames[static_cast<size_t>(level)]).append(": ").append(printable(message)) +=
      '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace hlod
