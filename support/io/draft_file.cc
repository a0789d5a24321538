#include "support/io/draft_file.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "support/error.h"
#include "support/io/files.h"

namespace hlod {
namespace {

bool is_descriptor_link(const std::filesystem::path& path) {
  return path.native().starts_with("/proc/") && path.parent_path().filename() == "fd";
}

// Follows links, also to a file that does not exist yet, but stops at an open descriptor.
std::filesystem::path end_of_links(const std::string& start) {
  constexpr int kMostLinks = 40;
  std::filesystem::path path = std::filesystem::absolute(start);
  for (int links = 0; links < kMostLinks; ++links) {
    std::error_code failure;
    const std::filesystem::path folder = std::filesystem::canonical(path.parent_path(), failure);
    if (failure) return path;  // Opening it will say why.
    path = folder / path.filename();
    const std::filesystem::path next = std::filesystem::read_symlink(path, failure);
    if (failure || is_descriptor_link(path)) return path;
    path = folder / next;
  }
  errno = ELOOP;
  throw_system_error("cannot write " + start);
}

// Opening one of our own descriptors again would lose its offset and its O_APPEND.
void write_to_descriptor(const std::filesystem::path& link, std::string_view bytes,
                         const std::string& name) {
  int number = 0;
  if (link.native().starts_with(absl::StrCat("/proc/", getpid(), "/")) &&
      absl::SimpleAtoi(link.filename().native(), &number)) {
    return write_all(number, bytes, name);
  }
  const Descriptor file(open(link.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file) throw_system_error("cannot write " + name);
  write_all(file.get(), bytes, name);
}

}  // namespace

DraftFile::DraftFile(std::string path, std::string_view bytes) : path_(std::move(path)) {
  const std::filesystem::path target = end_of_links(path_);
  if (is_descriptor_link(target)) {
    write_to_descriptor(target, bytes, path_);
    return;
  }
  struct stat old {};
  const bool exists = stat(target.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    write_file(path_, bytes);
    return;
  }
  static std::atomic<uint64_t> drafts_made = 0;
  target_ = target;
  Descriptor file;
  do {  // A killed process may have left one of that name.
    draft_ = target.parent_path() / absl::StrCat(".hlod-draft-", getpid(), "-", ++drafts_made);
    // The draft of a private file is never open to others.
    file = Descriptor(
        open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666));
  } while (!file && errno == EEXIST);
  if (!file) throw_system_error("cannot write " + path_);
  try {
    write_all(file.get(), bytes, path_);
    if ((exists && fchmod(file.get(), old.st_mode) != 0) || close(file.release()) != 0) {
      throw_system_error("cannot write " + path_);
    }
  } catch (const Error&) {
    unlink(draft_.c_str());
    throw;
  }
}

DraftFile::~DraftFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void DraftFile::commit() {
  if (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0) {
    throw_system_error("cannot write " + path_);
  }
  draft_.clear();
}

}  // namespace hlod
