#pragma once

#include <stdexcept>

namespace hlod {

// A fault in what the user gave us. The message is written for them.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace hlod
