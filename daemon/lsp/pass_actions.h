#pragma once

#include <string>

#include "daemon/server/method.h"

namespace hlod {

// Makes the code actions that run passes on a call's document. No pass runs until the editor
// resolves an action or executes its command.
class PassActions {
 public:
  explicit PassActions(Call& call);

  // Null if the editor has no way to take the edits.
  Json action(const std::string& title, const std::string& kind, const std::string& passes) const;

 private:
  Call& call_;
  std::string obstacle_;  // Why no pass can run; empty if one can.
  size_t broken_modules_ = 0;
};

}  // namespace hlod
