#pragma once

#include <optional>

#include "ir/core/change_feed.h"

namespace hlod {

// A result that is global by nature, and so is made anew when it is asked for after any change.
template <typename Result>
class Remembered {
 public:
  explicit Remembered(const Module& module) : feed_(module) {}

  const Result& get(auto make) {
    if (!feed_.empty()) {
      feed_.take();
      result_.reset();
    }
    if (!result_) result_.emplace(make());
    return *result_;
  }

 private:
  ChangeFeed feed_;
  std::optional<Result> result_;
};

}  // namespace hlod
