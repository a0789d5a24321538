#include "cli/caching/library_digest.h"

#include <absl/strings/str_split.h>
#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "support/error.h"
#include "support/io/files.h"
#include "support/io/process.h"

namespace hlod {
namespace {

// Asks the loader itself: only it knows its search rules.
std::optional<std::string> loader_listing(const std::string& library) {
  Dl_info loader;
  if (!dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &loader)) return std::nullopt;
  try {
    const Descriptor listing = anonymous_file("listing");
    const Launch launch{
        .words = {loader.dli_fname, "--list", library},
        .descriptors = {{STDOUT_FILENO, listing.get()}, {STDERR_FILENO, kNullDevice}}};
    if (!wait_for(spawn(launch, "cannot run the loader"))) return std::nullopt;
    lseek(listing.get(), 0, SEEK_SET);
    return read_all(listing.get(), "the loader's listing");
  } catch (const Error&) {
    return std::nullopt;
  }
}

// A line is `\tNAME => PATH (ADDRESS)` or `\tPATH (ADDRESS)`. The kernel's library has no path.
std::string path_in(std::string line) {
  if (line.find('/') == std::string::npos) return "";
  line = line.substr(0, line.rfind(" ("));
  const size_t arrow = line.find(" => ");
  return line.substr(arrow == std::string::npos ? 1 : arrow + 4);
}

}  // namespace

std::optional<Digest> digest_of_library(const std::string& path) {
  // The loader would search for a bare name, or take it for an option.
  const auto listing = loader_listing(path.starts_with('/') ? path : "./" + path);
  const auto own = digest_of_file(path);
  if (!listing || !own) return std::nullopt;
  DigestBuilder all;
  all.add(*own);
  for (const auto line : absl::StrSplit(*listing, '\n')) {
    const std::string needed = path_in(std::string(line));
    if (needed.empty()) continue;
    const auto digest = digest_of_file(needed);
    if (!digest) return std::nullopt;
    all.add(*digest);
  }
  return all.finish();
}

}  // namespace hlod
