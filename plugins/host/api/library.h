// A plugin that is loaded into this process.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "hlod/abi.h"
#include "ir/core/opcode.h"
#include "plugins/host/pass.h"

namespace hlod {

// Translates between one of our enums and a plugin's own numbering of the same names.
template <typename Enum>
class NameMap {
 public:
  using Lookup = std::optional<Enum> (*)(std::string_view);
  NameMap(const char* names, Lookup lookup, const char* kind);

  hlod_word word_for(Enum value) const { return words_[static_cast<size_t>(value)]; }
  // None if this hlod does not know the name. Throws Error for a word that the plugin never listed.
  std::optional<Enum> find(hlod_word word) const;
  Enum operator[](hlod_word word) const;  // Throws Error in either case.

 private:
  const char* kind_;
  std::vector<std::string> names_;
  std::vector<std::optional<Enum>> values_;
  std::array<hlod_word, 256> words_;
};

// It is never unloaded: only bundled plugins and short-lived processes make one.
class Library {
 public:
  // Runs the library's initializers. Throws Error if it is not a plugin that we can serve.
  explicit Library(const std::string& path);

  const std::vector<PassInfo>& passes() const { return passes_; }
  const PassInfo& pass_named(std::string_view name) const;
  void call(const PassInfo& pass, hlod_run* run) const;

  const NameMap<Opcode>& opcodes() const { return opcodes_; }
  const NameMap<ElementType>& element_types() const { return element_types_; }
  const NameMap<Attr>& attribute_keys() const { return attribute_keys_; }

 private:
  const hlod_plugin plugin_;
  NameMap<Opcode> opcodes_;
  NameMap<ElementType> element_types_;
  NameMap<Attr> attribute_keys_;
  std::vector<PassInfo> passes_;
  std::vector<hlod_pass> entry_points_;  // In the order of `passes_`.
};

}  // namespace hlod
