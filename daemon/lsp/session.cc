#include "daemon/lsp/session.h"

#include <algorithm>

#include "support/unicode.h"

namespace hlod {

const Json* Session::capability(Path path) const {
  const Json* json = initialize_params.find("capabilities");
  for (const std::string_view key : path) json = json ? json->find(key) : nullptr;
  return json && !json->is_null() ? json : nullptr;
}

bool Session::supports(Path path) const {
  const Json* json = capability(path);
  return json != nullptr && *json == Json(true);
}

bool Session::lists(Path path, const Json& item) const {
  const Json* json = capability(path);
  const auto* items = json ? json->get_if<Json::Array>() : nullptr;
  return items != nullptr && std::ranges::count(*items, item) > 0;
}

void show_message(Client& client, Severity severity, const std::string& message) {
  client.notify("window/showMessage", Json::Object{{"type", static_cast<int>(severity)},
                                                   {"message", "hlod: " + printable(message)}});
}

}  // namespace hlod
