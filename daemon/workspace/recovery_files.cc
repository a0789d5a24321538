#include "daemon/workspace/recovery_files.h"

#include <absl/strings/ascii.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string_view>

#include "support/error.h"
#include "support/io/draft_file.h"
#include "support/io/files.h"
#include "support/io/log.h"
#include "support/io/paths.h"
#include "support/io/socket.h"

namespace hlod {
namespace {

std::string recovery_folder() {
  const std::string parent = state_folder().empty() ? runtime_folder() : state_folder();
  std::filesystem::create_directories(parent);
  make_private_folder(parent + "/unsaved");
  return parent + "/unsaved";
}

// A URI is a client's text, and may be anything.
std::string recovery_stem(const std::string& uri) {
  constexpr size_t kLongest = 100;
  std::string stem = std::filesystem::path(uri).stem().string().substr(0, kLongest);
  std::ranges::replace_if(
      stem, [](char c) { return !absl::ascii_isalnum(c) && c != '-'; }, '_');
  return stem;
}

}  // namespace

std::string RecoveryFiles::path_for(const DocumentKey& key) {
  if (const auto found = paths_.find(key); found != paths_.end()) return found->second;
  constexpr std::string_view kExtension = ".hlo";
  std::string path = recovery_folder() + "/" + recovery_stem(key.name) + ".XXXXXX";
  path += kExtension;
  // A new file of mode 0600, which its replacements keep.
  if (!Descriptor(mkstemps(path.data(), kExtension.size()))) {
    throw_system_error("cannot write " + path);
  }
  return paths_[key] = path;
}

std::vector<RecoveryFiles::Copy> RecoveryFiles::save(Scope scope) {
  const MutexLock lock(mutex_);
  std::vector<Copy> copies;
  std::string failures;
  for (const DocumentSummary& summary : workspace_.summary().documents) {
    const DocumentKey& key = summary.key;
    // A request that is running may be the first edit.
    const bool may_be_unsaved = summary.is_unsaved || (summary.is_in_use && scope.waits);
    if (key.owner != OpenDocument::kDaemon || !may_be_unsaved) continue;
    try {
      if (summary.is_in_use && !scope.waits) {
        copies.push_back({summary.uri, path_for(key)});
        continue;
      }
      const DocumentLock document = workspace_.find(key);
      if (!document) continue;
      const bool is_as_opened = !document->is_edited() && (scope.only_edited || document->path());
      if (!paths_.contains(key) && (is_as_opened || is_on_disk(*document))) continue;
      const Copy& copy = copies.emplace_back(Copy{summary.uri, path_for(key)});
      if (saved_versions_[key] == document->version()) continue;
      replace_file(copy.path, document->file().text());
      saved_versions_[key] = document->version();
      log(LogLevel::kWarning, "the unsaved text of " + copy.uri + " is in " + copy.path);
    } catch (const std::runtime_error& error) {
      failures += (failures.empty() ? "" : "; ") + summary.uri + ": " + error.what();
    }
  }
  if (!failures.empty()) throw Error("cannot keep a copy of " + failures);
  return copies;
}

}  // namespace hlod
