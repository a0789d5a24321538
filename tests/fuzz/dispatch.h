#pragma once

#include <string>
#include <vector>

namespace hlod::test {

// Sends the bodies to a new server, but for those that could name a file, a plugin or a process.
// Requires one reply to each request, and no internal error.
void dispatch(const std::vector<std::string>& bodies);

}  // namespace hlod::test
