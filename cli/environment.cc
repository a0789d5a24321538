#include "cli/environment.h"

#include "cli/findings.h"
#include "daemon/workspace/hlo_file.h"
#include "support/io/files.h"

namespace hlod {

void Environment::report(const std::string& path, const std::vector<Finding>& findings) {
  err(render(name_of(path), findings));
}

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

std::shared_ptr<HloFile> Environment::load(const std::string& path) { return parse(read(path)); }

std::shared_ptr<HloFile> Environment::parse(std::string text) {
  return std::make_shared<HloFile>(std::move(text));
}

}  // namespace hlod
