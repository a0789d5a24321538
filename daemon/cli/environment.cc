#include "daemon/cli/environment.h"

#include "daemon/system/files.h"
#include "daemon/workspace/hlo_file.h"

namespace hlod {

std::string Environment::resolve(const std::string& path) const {
  return path.empty() || path.starts_with('/') ? path : directory() + "/" + path;
}

std::string Environment::name_of(const std::string& path) const {
  return path == "-" ? "<stdin>" : path;
}

std::string Environment::read(const std::string& path) {
  return path == "-" ? standard_input() : read_file(resolve(path), path);
}

void Environment::write(const std::string& path, std::string_view bytes) {
  path == "-" ? out(bytes) : replace_file(resolve(path), bytes);
}

std::shared_ptr<HloFile> Environment::load(const std::string& path) {
  return std::make_shared<HloFile>(read(path));
}

}  // namespace hlod
