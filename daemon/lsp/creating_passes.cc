#include "daemon/lsp/creating_passes.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "daemon/reports/blame.h"
#include "daemon/workspace/dump_folder.h"
#include "protocol/uri.h"
#include "support/error.h"
#include "support/io/files.h"
#include "support/io/log.h"

namespace hlod {
namespace {

// A hover reads them all, and must stay quick.
constexpr uintmax_t kMostDumpedBytes = 32 << 20;

DumpedModule dumps_up_to(const std::filesystem::path& file) {
  const std::string name = file.filename(), number = name.substr(0, name.find('.') + 1);
  std::vector<std::string> names;
  uintmax_t bytes = 0;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path(), unreadable)) {
    std::string other = entry.path().filename();
    if (!other.starts_with(number) || !other.ends_with(".txt")) continue;
    if (!entry.is_regular_file(unreadable) || !holds_module(entry.path())) continue;
    if ((bytes += entry.file_size(unreadable)) > kMostDumpedBytes) return {};
    names.push_back(std::move(other));
  }
  std::ranges::sort(names);
  for (DumpedModule& module : dumped_modules(names)) {
    const auto self = std::ranges::find(module.dumps, name, &PassDump::file);
    if (!module.has_passes || self == module.dumps.end()) continue;
    module.dumps.erase(self + 1, module.dumps.end());
    return std::move(module);
  }
  return {};
}

}  // namespace

CreatingPasses::CreatingPasses(const std::string& uri) {
  const std::filesystem::path file = path_of_uri(uri).value_or("");
  if (!file.filename().string().starts_with("module_")) return;
  folder_ = file.parent_path();
  dumped_ = dumps_up_to(file);
}

const std::optional<std::string>& CreatingPasses::of(const std::string& name) {
  const auto [entry, is_new] = known_.try_emplace(dumped_.dumps.empty() ? "" : name);
  if (!is_new) return entry->second;
  try {
    const std::optional<Blame> found = blame(dumped_, name, [&](const std::string& file) {
      return std::make_shared<HloFile>(unpack_file(read_file(folder_ + "/" + file)));
    });
    if (found) entry->second = found->created_by();
  } catch (const Error& error) {
    log(LogLevel::kInfo, std::string("no creating pass: ") + error.what());
  }
  return entry->second;
}

}  // namespace hlod
