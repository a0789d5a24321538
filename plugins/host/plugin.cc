#include "plugins/host/plugin.h"

#include <elf.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "plugins/host/isolation/worker.h"
#include "support/error.h"
#include "support/io/files.h"
#include "support/io/paths.h"

namespace hlod {
namespace {

constexpr int64_t kLibraryBytes = int64_t{512} << 20;

std::string read_library(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) throw Error(std::strerror(errno));
  if (!S_ISREG(status.st_mode)) throw Error("it is not a file");
  if (status.st_size > kLibraryBytes) throw Error("it is larger than the limit of 512 MiB");
  return read_file(path);
}

// The loader would map what the headers promise, and die on touching what is not there.
void check_not_truncated(std::string_view image) {
  if (!image.starts_with(std::string_view(ELFMAG).substr(0, image.size()))) {
    throw Error("it is not a shared library");
  }
  const auto require_bytes = [&](uint64_t offset, uint64_t size) {
    if (offset > image.size() || size > image.size() - offset) throw Error("it is truncated");
  };
  Elf64_Ehdr header;
  require_bytes(0, sizeof(header));
  std::memcpy(&header, image.data(), sizeof(header));
  require_bytes(header.e_shoff, uint64_t{header.e_shnum} * header.e_shentsize);
  require_bytes(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
  for (size_t i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment;
    std::memcpy(&segment, image.data() + header.e_phoff + i * sizeof(segment), sizeof(segment));
    require_bytes(segment.p_offset, segment.p_filesz);
  }
}

}  // namespace

std::shared_ptr<const Plugin> load_user_plugin(const std::string& path, PassLimits limits,
                                               const std::atomic<bool>* cancelled) {
  static std::atomic<uint64_t> loads = 0;
  Plugin plugin{.path = path, .version = ++loads};
  try {
    plugin.image = read_library(path);
    check_not_truncated(plugin.image);
    plugin.passes = describe_isolated(plugin.image, limits, cancelled);
  } catch (const Error& error) {
    std::string message = "cannot load plugin " + path + ": " + error.what();
    if (message.find("cannot open shared object") != std::string::npos &&
        plugin.image.find("$ORIGIN") != std::string::npos) {
      message +=
          "; hlod loads a private copy, so $ORIGIN is not the library's folder: link it with an "
          "absolute rpath";
    }
    throw Error(message);
  }
  return std::make_shared<const Plugin>(std::move(plugin));
}

bool matches_its_file(const Plugin& plugin) {
  try {
    return read_library(plugin.path) == plugin.image;
  } catch (const Error&) {
    return false;
  }
}

std::vector<std::string> bundled_libraries() {
  return libraries_in(installation_prefix() + "/lib/hlod/plugins");
}

std::vector<std::string> libraries_in(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(folder, failure), end; entry != end;
       entry.increment(failure)) {
    if (entry->path().extension() == ".so") paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace hlod
