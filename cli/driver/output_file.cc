#include "cli/driver/output_file.h"

#include <filesystem>
#include <system_error>
#include <utility>

#include "support/arguments.h"

namespace hlod {
namespace {

// By device and inode, so that no link or spelling hides it.
bool is_same_regular_file(const std::string& a, const std::string& b) {
  std::error_code absent;
  return std::filesystem::is_regular_file(a, absent) && std::filesystem::equivalent(a, b, absent);
}

}  // namespace

OutputFile::OutputFile(Environment& real, std::string path, std::string module_path)
    : ForwardingEnvironment(real), path_(std::move(path)), module_path_(std::move(module_path)) {
  if (path_.empty()) throw UsageError("-o takes a path");
}

void OutputFile::protect(const std::string& input) const {
  const MutexLock lock(mutex_);
  inputs_.insert(input);
}

bool OutputFile::replaces_module() const {
  return is_same_regular_file(real().resolve(path_), real().resolve(module_path_));
}

void OutputFile::commit() {
  const MutexLock lock(mutex_);
  for (const std::string& input : inputs_) {
    if (is_module_ && input == module_path_) continue;
    const std::string path = input == "-" ? "/dev/stdin" : real().resolve(input);
    if (is_same_regular_file(real().resolve(path_), path)) {
      throw UsageError("-o " + path_ + " would replace the input " + real().name_of(input) +
                       ": write to another path");
    }
  }
  real().write(path_, bytes_);
}

void OutputFile::emit(Content content, std::string_view bytes) {
  if (content == Content::kMessage) return real().emit(content, bytes);
  is_module_ |= content == Content::kModule;
  bytes_ += bytes;
}

std::string OutputFile::resolve(const std::string& path) const {
  protect(path);
  return real().resolve(path);
}

std::string OutputFile::read(const std::string& path) {
  protect(path);
  return real().read(path);
}

std::shared_ptr<HloFile> OutputFile::load(const std::string& path) {
  protect(path);
  return real().load(path);
}

}  // namespace hlod
