#include "daemon/system/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "ir/error.h"
#include "ir/limits.h"

namespace hlod {
namespace {

// Whether to repeat a call that failed. Others may have made a shared descriptor non-blocking.
bool wait_to_retry(int descriptor, short event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd request{.fd = descriptor, .events = event};
  poll(&request, 1, -1);
  return true;
}

void check_size(size_t size, std::string_view name) {
  if (size <= limits::kFileBytes) return;
  throw Error("cannot read " + std::string(name) + ": it is over the limit of " +
              std::to_string(limits::kFileBytes) + " bytes");
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void throw_system_error(std::string_view what) {
  const std::string reason = std::generic_category().message(errno);
  throw Error(std::string(what) + ": " + reason);
}

std::string read_all(int descriptor, std::string_view name) {
  std::string bytes;
  if (struct stat status{}; fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    check_size(status.st_size, name);
    bytes.reserve(status.st_size);
  }
  std::array<char, size_t{1} << 16> block;
  while (const ssize_t count = read(descriptor, block.data(), block.size())) {
    if (count > 0) {
      check_size(bytes.size() + count, name);
      bytes.append(block.data(), count);
    } else if (!wait_to_retry(descriptor, POLLIN)) {
      throw_system_error("cannot read " + std::string(name));
    }
  }
  return bytes;
}

std::string read_file(const std::string& path, std::string_view name) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw_system_error("cannot read " + std::string(name));
  return read_all(file.get(), name);
}

void write_all(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    if (const ssize_t count = write(descriptor, bytes.data(), bytes.size()); count >= 0) {
      bytes.remove_prefix(count);
    } else if (!wait_to_retry(descriptor, POLLOUT)) {
      throw_system_error("cannot write " + std::string(name));
    }
  }
}

void write_file(const std::string& path, std::string_view bytes) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) throw_system_error("cannot write " + path);
  write_all(file.get(), bytes, path);
  if (close(file.release()) != 0) throw_system_error("cannot write " + path);
}

std::string working_directory() { return std::filesystem::current_path(); }

std::string program_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace hlod
