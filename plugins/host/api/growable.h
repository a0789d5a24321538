// The ABI's structs that start with their size. A plugin built with an earlier SDK has shorter
// ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>

#include "hlod/abi_types.h"
#include "support/error.h"

namespace hlod {

// Where each struct ended in the first SDK. These never change.
template <typename Struct>
inline constexpr size_t kOriginalSize = 0;
template <>
inline constexpr size_t kOriginalSize<hlod_plugin> = offsetof(hlod_plugin, attribute_keys) +
                                                     sizeof(const char*);
template <>
inline constexpr size_t kOriginalSize<hlod_pass> = offsetof(hlod_pass, alias) + sizeof(const char*);
template <>
inline constexpr size_t kOriginalSize<hlod_new_instruction> = offsetof(hlod_new_instruction,
                                                                       origin) +
                                                              sizeof(hlod_instruction);

// A copy at today's size, in which the fields that the plugin's SDK lacked are zero.
template <typename Struct>
Struct read_growable(const Struct* theirs, const char* name) {
  static_assert(kOriginalSize<Struct> > 0);
  size_t size = 0;
  std::memcpy(&size, theirs, sizeof size);
  if (size < kOriginalSize<Struct>) throw Error(std::string(name) + ".size is too small");
  Struct ours{};
  std::memcpy(&ours, theirs, std::min(size, sizeof ours));
  return ours;
}

}  // namespace hlod
