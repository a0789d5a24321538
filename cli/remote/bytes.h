// Paths and output need not be UTF-8, as JSON's strings must. Such bytes go as {"base64": "..."}.
#pragma once

#include <string>

#include "protocol/field.h"

namespace hlod {

Json bytes_json(std::string bytes);
std::string bytes_in(Field field);

}  // namespace hlod
