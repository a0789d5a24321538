#include "cli/driver/input_format.h"

#include <utility>

#include "daemon/workspace/hlo_file.h"

namespace hlod {

std::shared_ptr<HloFile> InputFormat::parse(std::string bytes) {
  return std::make_shared<HloFile>(unpack_file(std::move(bytes), format_));
}

}  // namespace hlod
