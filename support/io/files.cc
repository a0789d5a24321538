#include "support/io/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "support/error.h"
#include "support/huge_pages.h"
#include "support/limits.h"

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
  // With room for edits to grow into, which costs nothing while it is untouched.
  const size_t size = file_size(descriptor, name);
  bytes.reserve(size + size / 16);
  prefault({bytes.data(), size});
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

Descriptor open_regular_file(const std::string& path, std::string_view name) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0)
    throw_system_error("cannot read " + std::string(name));
  // A folder is left for the read to refuse, in the system's words.
  if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) return file;
  throw Error("cannot read " + std::string(name) + ": it is not a regular file");
}

size_t file_size(int descriptor, std::string_view name) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) throw_system_error("cannot read " + std::string(name));
  const size_t size = S_ISREG(status.st_mode) ? status.st_size : 0;
  check_size(size, name);
  return size;
}

void read_at(int descriptor, size_t offset, std::string& bytes, std::string_view name) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pread(descriptor, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0) throw_system_error("cannot read " + std::string(name));
    if (count == 0) throw Error("cannot read " + std::string(name) + ": it shrank meanwhile");
    done += count;
  }
}

Descriptor take_standard_input() {
  Descriptor taken(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  if (!taken || dup2(nothing.get(), STDIN_FILENO) < 0)
    throw_system_error("cannot take standard input");
  return taken;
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

Descriptor anonymous_file(const std::string& label) {
  Descriptor file(memfd_create(label.c_str(), MFD_CLOEXEC));
  if (!file) throw_system_error("cannot make a file in memory");
  return file;
}

}  // namespace hlod
