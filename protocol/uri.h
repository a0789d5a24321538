#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hlod {

std::string percent_encode(std::string_view path);
// Clients differ in what they encode, so URIs are compared in this form.
std::string percent_decode(std::string_view uri);

std::string file_uri(std::string_view absolute_path);
// None unless it is a `file:` URI of this machine.
std::optional<std::string> path_of_uri(std::string_view uri);

}  // namespace hlod
