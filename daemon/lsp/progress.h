#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "daemon/server/method.h"

namespace hlod {

// Work on more text than this takes long enough to be worth announcing.
inline constexpr size_t kLongText = size_t{1} << 20;

// Shows in the editor for as long as it lives, if the editor can show it. The editor's button
// cancels the call.
class Progress {
 public:
  enum Cancellation : uint8_t { kUncancellable, kCancellable };

  Progress(Call& call, const std::string& title, Cancellation cancellation = kUncancellable);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

 private:
  struct State;

  Client& client_;
  std::shared_ptr<State> state_;
};

}  // namespace hlod
