#include "cli/remote/bytes.h"

#include <absl/strings/escaping.h>

#include "support/unicode.h"

namespace hlod {

Json bytes_json(std::string bytes) {
  if (is_utf8(bytes)) return bytes;
  return Json::Object{{"base64", absl::Base64Escape(bytes)}};
}

std::string bytes_in(Field field) {
  if (field.json().get_if<Json::Object>() == nullptr) return field.string();
  std::string bytes;
  if (!absl::Base64Unescape(field["base64"].string(), &bytes)) field.refuse("valid base64");
  return bytes;
}

}  // namespace hlod
