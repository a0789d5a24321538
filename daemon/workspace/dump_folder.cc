#include "daemon/workspace/dump_folder.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <string_view>

#include "ir/proto/container.h"
#include "ir/syntax/cursor.h"
#include "ir/syntax/log_text.h"
#include "support/error.h"
#include "support/io/compression.h"

namespace hlod {
namespace {

constexpr size_t kStartBytes = size_t{1} << 16;

// What XLA writes beside a module, which may be empty or quote the module.
constexpr auto kSideFileWords =
    std::to_array<std::string_view>({"buffer-assignment", "live-range", "memory-usage-report",
                                     "thunk", "transfer_stats", "tpu_comp_env", "target_arguments",
                                     "hlo_module_config", "execution_options", "debug_options"});

bool is_module_ending(std::string_view ending) {
  return ending == ".hlo" || ending == ".txt" || ending == ".pb";
}

// `dir/x` of `dir/x.hlo.pb.gz`.
std::string without_endings(const std::string& path) {
  std::filesystem::path stem(uncompressed_name(path));
  while (is_module_ending(stem.extension().native())) stem.replace_extension();
  return stem;
}

// `.before_optimizations` of `module_0001.jit_f.before_optimizations.txt`. Empty if XLA did not
// name the file.
std::string dump_stage(const std::string& path) {
  const std::filesystem::path stem = std::filesystem::path(without_endings(path)).filename();
  return stem.native().find("module_") != std::string::npos ? stem.extension() : "";
}

bool is_side_file(std::string_view stage) {
  const auto is_named = [&](std::string_view word) {
    return stage.starts_with("." + std::string(word)) ||
           stage.find("optimizations-" + std::string(word)) != std::string_view::npos;
  };
  return std::ranges::any_of(kSideFileWords, is_named);
}

bool starts_as_text_module(std::string_view start) {
  Cursor cursor(start);
  const std::string_view word = cursor.word();
  // Nothing but comments, or a part of the first word, is what is left of a module.
  if (cursor.at_end()) return std::string_view("HloModule").starts_with(word);
  return word == "HloModule" || word == "ENTRY" ||
         (is_log(start) && start.find("HloModule ") != std::string_view::npos);
}

bool is_proto_name(const std::string& path) { return uncompressed_name(path).ends_with(".pb"); }

}  // namespace

bool holds_module(const std::string& path) {
  const std::string_view name = uncompressed_name(path);
  if (name.ends_with(".hlo") || name.ends_with(".hlo.pb")) return true;
  if (!name.ends_with(".txt") && !name.ends_with(".pb")) return false;
  const std::string stage = dump_stage(path);
  if (is_side_file(stage)) return false;
  if (stage.ends_with("_optimizations")) return true;
  try {
    const std::string start = read_start(path, kStartBytes);
    return is_proto_name(path) ? starts_as_module_proto(start) : starts_as_text_module(start);
  } catch (const Error&) {
    return true;  // Better to report it as unreadable than to pass over it.
  }
}

std::vector<std::string> modules_in_folder(const std::string& folder) {
  std::vector<std::string> names;
  std::set<std::string> texts;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file() || !holds_module(entry.path())) continue;
    const std::string& name = names.emplace_back(entry.path().lexically_relative(folder));
    if (!is_proto_name(name)) texts.insert(without_endings(name));
  }
  std::erase_if(names, [&](const std::string& name) {
    return is_proto_name(name) && texts.contains(without_endings(name));
  });
  std::ranges::sort(names);
  return names;
}

}  // namespace hlod
