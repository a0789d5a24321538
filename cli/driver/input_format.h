// `--from FORMAT`, for every command that takes a FILE.
#pragma once

#include <memory>
#include <string>

#include "cli/environment.h"
#include "daemon/workspace/file_content.h"

namespace hlod {

// Reads each module in one format, whatever its bytes suggest. The daemon's warm files and the
// cache go by the bytes alone, so it uses neither.
class InputFormat final : public ForwardingEnvironment {
 public:
  InputFormat(Environment& real, ModuleFormat format)
      : ForwardingEnvironment(real), format_(format) {}

  std::string resolve(const std::string& path) const override { return real().resolve(path); }
  std::shared_ptr<HloFile> parse(std::string bytes) override;
  Store* cache() override { return nullptr; }

 private:
  const ModuleFormat format_;
};

}  // namespace hlod
