#include "cli/commands/result_folder.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "support/error.h"

namespace hlod {
namespace {

// Such as "send.3.", but not a user's "send.old.".
bool is_queue_series(std::string_view series) {
  if (series == "infeed." || series == "outfeed.") return true;
  return (series.starts_with("send.") || series.starts_with("recv.")) &&
         series.find_first_not_of("0123456789", 5) == series.size() - 1;
}

}  // namespace

ResultFolder::ResultFolder(std::string path, const std::string& name_in_messages)
    : path_(std::move(path)) {
  std::error_code failure;
  std::filesystem::create_directories(path_, failure);
  if (failure) throw Error("cannot create " + name_in_messages + ": " + failure.message());
}

std::string ResultFolder::path_of(const std::string& series, size_t number) const {
  return absl::StrCat(path_, "/", series, number, ".npy");
}

void ResultFolder::add(const std::string& series, std::string_view npy) {
  drafts_.emplace_back(path_of(series, lengths_[series]++), npy);
}

void ResultFolder::commit(const std::vector<std::string>& inputs) {
  namespace fs = std::filesystem;
  constexpr std::string_view kFirst = "0.npy";
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const std::string name = entry.path().filename();
    if (!name.ends_with(kFirst)) continue;
    const std::string series = name.substr(0, name.size() - kFirst.size());
    if (is_queue_series(series)) lengths_.try_emplace(series, 0);
  }
  for (DraftFile& draft : drafts_) draft.commit();
  // A run leaves no gap, so a number after one is the user's own file.
  for (const auto& [series, length] : lengths_) {
    for (size_t number = length; fs::is_regular_file(path_of(series, number)); ++number) {
      const std::string stale = path_of(series, number);
      const auto is_stale = [&](const std::string& input) {
        std::error_code absent;
        return fs::equivalent(input, stale, absent);
      };
      if (std::ranges::none_of(inputs, is_stale)) fs::remove(stale);
    }
  }
}

}  // namespace hlod
