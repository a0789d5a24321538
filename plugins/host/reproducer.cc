#include "plugins/host/reproducer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "ir/syntax/printer.h"
#include "support/error.h"
#include "support/io/draft_file.h"
#include "support/io/files.h"
#include "support/io/paths.h"

namespace hlod {
namespace {

namespace fs = std::filesystem;

constexpr size_t kKept = 16;

std::string shell_word(const std::string& word) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("-_./=").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  return "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
}

// Other processes prune too, so any file may be gone already.
void prune(const fs::path& folder) {
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".hlo")
      files.emplace_back(entry.last_write_time(ignored), entry.path());
  }
  std::ranges::sort(files, std::greater());
  for (size_t i = kKept; i < files.size(); ++i) fs::remove(files[i].second, ignored);
}

std::string save(const Module& module, const std::string& pass) {
  if (cache_folder().empty()) throw Error("neither XDG_CACHE_HOME nor HOME is set");
  const fs::path folder = fs::path(cache_folder()) / "reproducers";
  fs::create_directories(folder);
  fs::permissions(folder, fs::perms::owner_all);
  const std::string text = print_module(module);
  const absl::Hex tag(static_cast<uint32_t>(std::hash<std::string>()(text)), absl::kZeroPad8);
  const fs::path path = folder / absl::StrCat(pass, "-", tag, ".hlo");
  replace_file(path, text);
  prune(folder);
  return path;
}

std::string flags_for(const Step& step, const PassSettings& settings) {
  const PassLimits defaults, &limits = settings.limits;
  std::string flags = " " + shell_word("--passes=" + step.text());
  if (!step.pass.plugin->is_bundled()) flags += " --plugin " + shell_word(step.pass.plugin->path);
  if (settings.validate) flags += " --validate";
  if (settings.allow_unchecked) flags += " --allow-unchecked";
  if (settings.tolerance) absl::StrAppend(&flags, " --tolerance=", *settings.tolerance);
  if (settings.stage) flags += settings.stage == Stage::kEarly ? " --stage=early" : " --stage=late";
  if (limits.seconds != defaults.seconds)
    absl::StrAppend(&flags, " --pass-time-limit=", limits.seconds);
  if (limits.mebibytes != defaults.mebibytes)
    absl::StrAppend(&flags, " --pass-memory-limit=", limits.mebibytes);
  return flags;
}

}  // namespace

std::string leave_reproducer(const Module& module, const Step& step, const PassSettings& settings) {
  try {
    return "To reproduce: hlod opt " + shell_word(save(module, step.pass.info->name)) +
           flags_for(step, settings);
  } catch (const std::runtime_error& error) {
    return std::string("No reproducer could be saved: ") + error.what();
  }
}

}  // namespace hlod
