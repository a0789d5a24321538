// The messages of JSON-RPC 2.0.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "protocol/json.h"
#include "protocol/rpc_error.h"

namespace hlod {

struct Message {
  enum Kind : uint8_t { kRequest, kNotification, kResponse, kInvalid };

  Kind kind = kInvalid;
  Json id;  // Null where there is none to answer with.
  std::string method;
  Json body;          // The parameters, or the whole of a response.
  std::string fault;  // Why it is invalid.

  static Message from(Json json);
};

// Bodies, ready to be framed.
std::string request_text(const Json& id, std::string_view method, const Json& params);
std::string notification_text(std::string_view method, const Json& params);
std::string result_text(const Json& id, const Json& result);
std::string error_text(const Json& id, const RpcError& error);

}  // namespace hlod
