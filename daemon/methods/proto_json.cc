#include "daemon/methods/proto_json.h"

#include <absl/strings/escaping.h>

#include <utility>

namespace hlod {

FileContent proto_in(Field field) {
  std::string bytes;
  if (!absl::Base64Unescape(field.string(), &bytes)) field.refuse("valid base64");
  return unpack_file(std::move(bytes), ModuleFormat::kProto);
}

Json proto_json(const std::string& bytes) { return absl::Base64Escape(bytes); }

}  // namespace hlod
