// A protobuf travels in JSON as a string of base64.
#pragma once

#include <string>

#include "daemon/workspace/file_content.h"
#include "protocol/field.h"

namespace hlod {

FileContent proto_in(Field field);
Json proto_json(const std::string& bytes);

}  // namespace hlod
