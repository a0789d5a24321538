// Which of XLA's passes created an instruction, by the dumps that lie beside a buffer's file.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "daemon/workspace/pass_dumps.h"

namespace hlod {

// Attached to a document, and guarded by its lock.
class CreatingPasses {
 public:
  explicit CreatingPasses(const std::string& uri);

  // None if there are no such dumps, or the instruction was there from the start.
  const std::optional<std::string>& of(const std::string& name);

 private:
  std::string folder_;
  DumpedModule dumped_;  // Up to the file itself.
  std::map<std::string, std::optional<std::string>> known_;
};

}  // namespace hlod
