#include "daemon/workspace/pass_dumps.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

namespace hlod {
namespace {

constexpr std::string_view kPipelineStart = "pipeline-start";

// module_0007.jit_step.0012.simplification.after_algsimp.before_dce.txt
struct DumpName {
  static constexpr int64_t kFirst = -1, kLast = std::numeric_limits<int64_t>::max();

  std::string file, number, module, stage;
  int64_t step = 0;
  std::string pipeline, after, before;
};

bool is_number(const std::string& word) {
  return !word.empty() && std::ranges::all_of(word, absl::ascii_isdigit);
}

std::optional<DumpName> parse_dump_name(const std::string& file) {
  std::vector<std::string> words = absl::StrSplit(file.substr(file.rfind('/') + 1), '.');
  const std::set<std::string_view> endings = {"txt", "pb", "hlo", "gz", "xz", "zst"};
  while (!words.empty() && endings.contains(words.back())) words.pop_back();
  if (words.size() < 3 || !words[0].starts_with("module_")) return std::nullopt;
  DumpName name{.file = file, .number = words[0]};
  // A module's name may have dots and numbers, so the stage is taken off the end.
  size_t stage = words.size() - 1;
  if (words[stage] == "before_optimizations" || words[stage].ends_with("after_optimizations")) {
    name.step = words[stage].starts_with("before") ? DumpName::kFirst : DumpName::kLast;
    if (stage > 2 && words[stage - 1].starts_with("sm_")) --stage;  // As in sm_9.0_gpu_after...
    name.module = absl::StrJoin(words.begin() + 1, words.begin() + stage, ".");
  } else {
    if (words[stage].starts_with("before_")) name.before = words[stage--].substr(7);
    if (stage < 4 || !words[stage].starts_with("after_") || !is_number(words[stage - 2])) {
      return std::nullopt;
    }
    name.after = words[stage].substr(6);
    name.pipeline = words[--stage];
    name.step = std::strtoll(words[stage - 1].c_str(), nullptr, 10);
    name.module = absl::StrJoin(words.begin() + 1, words.begin() + stage - 1, ".");
  }
  name.stage = absl::StrJoin(words.begin() + stage, words.end(), ".");
  return name;
}

std::string pass_behind(const std::vector<DumpName>& names, size_t i) {
  const DumpName& name = names[i];
  if (name.step == DumpName::kFirst) return "";
  if (name.step == DumpName::kLast) return "after_optimizations";
  // A pass that dumps its own steps, as copy-insertion does, stands in the pipeline's place.
  if (name.before.empty()) return name.pipeline;
  if (name.after != kPipelineStart || i == 0) return name.after;
  // A pass that runs a pipeline of its own has done its work by then. The pipeline around it
  // names it once it has ended.
  for (size_t later = i + 1; later < names.size(); ++later) {
    if (names[later].pipeline == name.pipeline) continue;
    const bool encloses = names[later].pipeline == names[i - 1].pipeline;
    return encloses && names[later].after != kPipelineStart ? names[later].after : name.after;
  }
  return name.after;
}

}  // namespace

std::vector<DumpedModule> dumped_modules(const std::vector<std::string>& files) {
  std::map<std::string, std::vector<DumpName>> by_module;
  for (const std::string& file : files) {
    if (auto name = parse_dump_name(file)) {
      const std::string folder = file.substr(0, file.rfind('/') + 1);
      by_module[absl::StrCat(folder, name->number, ".", name->module)].push_back(std::move(*name));
    }
  }
  std::vector<DumpedModule> modules;
  for (auto& [module_name, names] : by_module) {
    std::stable_sort(names.begin(), names.end(),
                     [](const DumpName& a, const DumpName& b) { return a.step < b.step; });
    DumpedModule& module = modules.emplace_back(DumpedModule{module_name});
    for (size_t i = 0; i < names.size(); ++i) {
      module.dumps.push_back({names[i].file, pass_behind(names, i)});
      module.has_passes |= !names[i].pipeline.empty();
    }
  }
  return modules;
}

std::vector<std::string> stage_keys(const std::vector<std::string>& files) {
  std::vector<std::string> keys;
  std::map<std::string, int> seen;
  for (const std::string& file : files) {
    const std::optional<DumpName> name = parse_dump_name(file);
    const std::string folder = file.substr(0, file.rfind('/') + 1);
    const std::string key = name ? absl::StrCat(folder, name->module, ".", name->stage) : file;
    const int count = ++seen[key];  // A pass may run again, and a function be compiled again.
    keys.push_back(count == 1 ? key : absl::StrCat(key, " (", count, ")"));
  }
  return keys;
}

}  // namespace hlod
