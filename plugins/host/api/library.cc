#include "plugins/host/api/library.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <dlfcn.h>

#include <algorithm>
#include <set>
#include <span>

#include "ir/syntax/cursor.h"
#include "plugins/host/api/growable.h"
#include "support/error.h"

namespace hlod {
namespace {

std::string text_or_empty(const char* text) { return text ? text : ""; }

// HLO text has no word for these two, so the parser's lookup does not know them.
std::optional<ElementType> any_type_named(std::string_view name) {
  for (const ElementType type : {ElementType::kTuple, ElementType::kBuffer}) {
    if (name == name_of(type)) return type;
  }
  return element_type_named(name);
}

hlod_plugin open_plugin(const std::string& path) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    std::string reason = text_or_empty(dlerror());
    if (reason.starts_with(path + ": ")) reason.erase(0, path.size() + 2);
    throw Error(reason);
  }
  const auto entry =
      reinterpret_cast<decltype(&hlod_plugin_entry)>(dlsym(handle, "hlod_plugin_entry"));
  if (!entry) throw Error("it does not export hlod_plugin_entry; is HLOD_PLUGIN(...) missing?");
  const hlod_plugin* plugin = entry();
  if (!plugin) throw Error("its hlod_plugin_entry returned null");
  if (plugin->abi_version != HLOD_ABI_VERSION) {
    throw Error(absl::StrCat("it was built for version ", plugin->abi_version,
                             " of the plugin ABI, and this hlod has version ", HLOD_ABI_VERSION));
  }
  const hlod_plugin description = read_growable(plugin, "hlod_plugin");
  if (description.api_size > sizeof(hlod_api)) {
    throw Error("it was built with a newer SDK, and needs ABI functions that this hlod lacks");
  }
  return description;
}

// Names stand in pipelines, so they cannot hold the pipeline's punctuation.
std::string checked_name(const char* raw, const char* kind, std::set<std::string>& taken) {
  std::string name = text_or_empty(raw);
  if (name.empty() || !std::ranges::all_of(name, is_name_part)) {
    throw Error(
        absl::StrCat("'", name, "' cannot name ", kind, ": use letters, digits, '-', '_' and '.'"));
  }
  if (!taken.insert(name).second) {
    throw Error(absl::StrCat("it declares '", name, "' twice as the name of ", kind));
  }
  return name;
}

OptionType option_type(const hlod_option& option) {
  switch (option.type) {
    case HLOD_OPTION_FLAG:
      return OptionType::kFlag;
    case HLOD_OPTION_INTEGER:
      return OptionType::kInteger;
    case HLOD_OPTION_REAL:
      return OptionType::kReal;
    case HLOD_OPTION_TEXT:
      return OptionType::kText;
    default:
      throw Error("option '" + text_or_empty(option.name) + "' has an unknown type");
  }
}

PassInfo describe(const hlod_pass& pass, std::set<std::string>& pass_names) {
  PassInfo info{.name = checked_name(pass.name, "a pass", pass_names),
                .description = text_or_empty(pass.description),
                .is_pure = (pass.flags & HLOD_PASS_PURE) != 0};
  if (!pass.run) throw Error("pass '" + info.name + "' has no function to run");
  if (pass.alias) info.alias = checked_name(pass.alias, "a pass", pass_names);

  std::set<std::string> rule_names, option_names;
  for (const hlod_rule& rule : std::span(pass.rules, pass.rule_count)) {
    info.rules.push_back(
        {checked_name(rule.name, "a rule", rule_names), text_or_empty(rule.description)});
  }
  if (!info.rules.empty()) {
    info.options.push_back(
        {std::string(kDisableOption), OptionType::kText, "", "Rules to switch off, joined by '+'"});
    option_names.emplace(kDisableOption);
  }
  for (const hlod_option& option : std::span(pass.options, pass.option_count)) {
    info.options.push_back({checked_name(option.name, "an option", option_names),
                            option_type(option), text_or_empty(option.default_value),
                            text_or_empty(option.description)});
    check_option_value(info.options.back(), info.options.back().default_value);
  }
  return info;
}

}  // namespace

template <typename Enum>
NameMap<Enum>::NameMap(const char* names, Lookup lookup, const char* kind) : kind_(kind) {
  names_ = absl::StrSplit(text_or_empty(names), ' ', absl::SkipEmpty());
  words_.fill(HLOD_OTHER);
  for (const std::string& name : names_) {
    const std::optional<Enum> value = lookup(name);
    if (value) words_[static_cast<size_t>(*value)] = static_cast<hlod_word>(values_.size());
    values_.push_back(value);
  }
}

template <typename Enum>
std::optional<Enum> NameMap<Enum>::find(hlod_word word) const {
  if (static_cast<size_t>(word) >= values_.size()) {
    throw Error(absl::StrCat("used ", kind_, " number ", word, ", which the plugin does not name"));
  }
  return values_[word];
}

template <typename Enum>
Enum NameMap<Enum>::operator[](hlod_word word) const {
  if (const std::optional<Enum> value = find(word)) return *value;
  throw Error(absl::StrCat("used the ", kind_, " '", names_[word], "', which hlod does not know"));
}

template class NameMap<Opcode>;
template class NameMap<ElementType>;
template class NameMap<Attr>;

Library::Library(const std::string& path)
    : plugin_(open_plugin(path)),
      opcodes_(plugin_.opcodes, opcode_named, "opcode"),
      element_types_(plugin_.element_types, any_type_named, "element type"),
      attribute_keys_(plugin_.attribute_keys, attribute_named, "attribute key") {
  std::set<std::string> names;
  for (const hlod_pass* pass : std::span(plugin_.passes, plugin_.pass_count)) {
    entry_points_.push_back(read_growable(pass, "hlod_pass"));
    passes_.push_back(describe(entry_points_.back(), names));
  }
  if (passes_.empty()) throw Error("it declares no pass");
}

const PassInfo& Library::pass_named(std::string_view name) const {
  const auto found = std::ranges::find(passes_, name, &PassInfo::name);
  if (found == passes_.end()) throw Error("the library has no pass '" + std::string(name) + "'");
  return *found;
}

void Library::call(const PassInfo& pass, hlod_run* run) const {
  const hlod_pass& raw = entry_points_[&pass - passes_.data()];
  raw.run(run, raw.data);
}

}  // namespace hlod
