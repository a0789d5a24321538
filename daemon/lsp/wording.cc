#include "daemon/lsp/wording.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "support/unicode.h"

namespace hlod {
namespace {

constexpr size_t kLongestText = 200;
constexpr uint32_t kMostNodesShown = 8;

}  // namespace

std::string abridged(std::string_view text) {
  std::string result = clipped(text, kLongestText);
  std::ranges::replace_if(
      result, [](unsigned char c) { return c < ' '; }, ' ');
  return printable(result);
}

std::string shape_summary(const Shape& shape) {
  if (shape.is_unknown()) return "unknown shape";
  if (shape.node_count() <= kMostNodesShown) return abridged(shape.text());
  return absl::StrCat("(", counted(shape.tuple_size(), "element"), ")");
}

std::string counted(size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string value_name(const Module& module, Position position) {
  const Instruction& instruction = module[position.instruction];
  std::string name = instruction.name.empty()
                         ? std::string(name_of(instruction.opcode)).append("(...)")
                         : "%" + abridged(instruction.name);
  if (position.node > 0) name += index_text(instruction.shape.index_of(position.node));
  return name;
}

std::string verbatim(std::string_view text, Markup markup) {
  std::string line = abridged(text);
  if (markup == Markup::kPlain) return line;
  const size_t backticks = std::ranges::count(line, '`');
  const std::string fence(backticks + 1, '`');
  const char* padding = backticks > 0 || line.empty() ? " " : "";
  return absl::StrCat(fence, padding, line, padding, fence);
}

std::string value_names(const Module& module, const std::vector<Position>& values, size_t most,
                        Markup markup) {
  std::string text;
  for (size_t i = 0; i < std::min(values.size(), most); ++i) {
    absl::StrAppend(&text, i > 0 ? ", " : "", verbatim(value_name(module, values[i]), markup));
  }
  if (values.size() > most) absl::StrAppend(&text, " and ", values.size() - most, " more");
  return text;
}

}  // namespace hlod
