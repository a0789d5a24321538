// Child processes.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace hlod {

inline constexpr int kNullDevice = -1;

struct Launch {
  std::vector<std::string> words;
  std::string program;  // By default the first word, looked for on PATH.
  // By the child's number, lowest first: a descriptor of ours, or kNullDevice.
  std::map<int, int> descriptors;
  // It gets a session of its own, starts in `/`, and inherits only its standard streams.
  bool is_detached = false;
  bool has_own_group = false;  // So that one signal reaches it and all that it starts.
};

// Throws Error with "<failure>: <the system's reason>".
pid_t spawn(Launch launch, std::string_view failure);
// Whether it ended with status 0.
bool wait_for(pid_t child);

}  // namespace hlod
