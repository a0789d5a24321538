// Short texts about a module. None grows with the width of a tuple or the length of a list.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/flow/position.h"

namespace hlod {

// On one line, and cut off if it is long.
std::string abridged(std::string_view text);
std::string shape_summary(const Shape& shape);
std::string counted(size_t count, std::string_view noun);  // "1 use", "2 uses"
// `%name` or `%name{0,1}`. A nested operand goes by its opcode.
std::string value_name(const Module& module, Position position);

// How the client wants a user's text in a sentence.
enum class Markup : uint8_t { kPlain, kMarkdown };
// In Markdown a code span, within which nothing is a link, an image or HTML.
std::string verbatim(std::string_view text, Markup markup);
// "%a, %b and 7 more"
std::string value_names(const Module& module, const std::vector<Position>& values, size_t most,
                        Markup markup);

}  // namespace hlod
