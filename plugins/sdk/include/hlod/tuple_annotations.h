// The sharding and the origin of a tuple, which are lists with an entry for each of its parts.
#pragma once

#include "hlod/instruction.h"

namespace hlod::sdk {

// The entries between the brackets that open and close `list`, as they are written.
inline std::vector<std::string> split_entries(std::string_view list) {
  std::vector<std::string> entries;
  int depth = 0;
  char quote = 0;
  for (size_t i = 0, begin = 1; i < list.size(); ++i) {
    const char c = list[i];
    if (quote) {
      if (c == '\\') ++i;
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '{' || c == '(' || c == '[') {
      ++depth;
    } else if (c == ',' ? depth == 1 : (c == '}' || c == ')' || c == ']') && --depth == 0) {
      if (i > begin) entries.emplace_back(list.substr(begin, i - begin));
      begin = list.find_first_not_of(' ', i + 1);
    }
  }
  return entries;
}

inline std::string join_entries(char open, const std::vector<std::string>& entries, char close) {
  std::string list(1, open);
  for (const std::string& entry : entries) list.append(list.size() > 1 ? ", " : "").append(entry);
  return list + close;
}

// The origin of each element of a tuple. Empty if it has no such list.
inline std::vector<std::string> element_origins(Instruction tuple) {
  const std::string origin = tuple.text(Attr::kOrigin);
  if (!origin.starts_with("{(")) return {};
  std::vector<std::string> origins = split_entries(origin.substr(1, origin.size() - 2));
  if (std::ssize(origins) != tuple.shape().tuple_size()) origins.clear();
  return origins;
}

// `origin` is that of an array, or the entries of a tuple joined in parentheses.
inline void set_origin(Instruction instruction, const std::string& origin) {
  instruction.set(Attribute::of_text(Attr::kOrigin, std::string("{").append(origin) + "}"));
}

}  // namespace hlod::sdk
