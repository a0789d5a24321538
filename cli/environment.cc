#include "cli/environment.h"

#include <filesystem>
#include <system_error>

#include "cli/findings.h"
#include "daemon/workspace/hlo_file.h"
#include "support/io/draft_file.h"
#include "support/io/files.h"
#include "support/unicode.h"

namespace hlod {

void Environment::out(std::string_view bytes, Content content) {
  const bool is_text = content == Content::kText || content == Content::kMessage;
  is_text ? emit(content, printable(bytes)) : emit(content, bytes);
}

void Environment::report(const std::string& path, const std::vector<Finding>& findings) {
  err(render(name_of(path), findings));
}

std::string Environment::resolve(const std::string& path) const {
  return path.empty() || path.starts_with('/') ? path : directory() + "/" + path;
}

std::string Environment::name_of(const std::string& path) const {
  return path == "-" ? "<stdin>" : path;
}

std::string Environment::name_in_patch(const std::string& path) const {
  if (!path.starts_with('/') && path.find("../") == std::string::npos) return name_of(path);
  std::error_code failure;
  const std::string below = std::filesystem::relative(resolve(path), directory(), failure);
  return failure || below.starts_with("../") ? path : below;
}

std::string Environment::read(const std::string& path) {
  return path == "-" ? standard_input() : read_file(resolve(path), path);
}

void Environment::write(const std::string& path, std::string_view bytes) {
  path == "-" ? out(bytes, Content::kData) : replace_file(resolve(path), bytes);
}

std::shared_ptr<HloFile> Environment::load(const std::string& path) { return parse(read(path)); }

std::shared_ptr<HloFile> Environment::parse(std::string text) {
  return std::make_shared<HloFile>(unpack_file(std::move(text)));
}

}  // namespace hlod
