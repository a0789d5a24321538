#pragma once

#include <fstream>
#include <sstream>
#include <string>

namespace hlod::test {

// The text of a file under tests/data.
inline std::string sample(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream("tests/data/" + path).rdbuf();
  return text.str();
}

}  // namespace hlod::test
