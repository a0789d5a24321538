#include "protocol/message.h"

namespace hlod {
namespace {

bool is_id(const Json& id) {
  return id.is_null() || id.get_if<int64_t>() != nullptr || id.get_if<std::string>() != nullptr ||
         id.get_if<double>() != nullptr;
}

bool is_structured(const Json& json) {
  return json.get_if<Json::Object>() != nullptr || json.get_if<Json::Array>() != nullptr;
}

// A message, written member by member so that a large one is not copied first.
class Envelope {
 public:
  Envelope& add(std::string_view key, const Json& value) {
    text_.append(",\"").append(key).append("\":");
    value.dump_to(text_);
    return *this;
  }
  Envelope& add_call(std::string_view method, const Json& params) {
    add("method", method);
    return params.is_null() ? *this : add("params", params);
  }
  std::string close() { return std::move(text_ += '}'); }

 private:
  std::string text_ = R"({"jsonrpc":"2.0")";
};

}  // namespace

Message Message::from(Json json) {
  if (json.get_if<Json::Object>() == nullptr) return {.fault = "a message must be an object"};
  const Json* id = json.find("id");
  if (id != nullptr && !is_id(*id)) return {.fault = "'id' must be a string or a number"};
  Message message{.id = id != nullptr ? *id : Json()};
  const Json* version = json.find("jsonrpc");
  Json *method = json.find("method"), *params = json.find("params");
  if (version == nullptr || *version != Json("2.0")) {
    message.fault = "'jsonrpc' must be \"2.0\"";
  } else if (method == nullptr &&
             (json.find("result") != nullptr || json.find("error") != nullptr)) {
    message.kind = kResponse;
    message.body = std::move(json);
  } else if (method == nullptr || method->get_if<std::string>() == nullptr) {
    message.fault = "'method' must be a string";
  } else if (params != nullptr && !params->is_null() && !is_structured(*params)) {
    message.fault = "'params' must be an object";
  } else {
    message.kind = id != nullptr ? kRequest : kNotification;
    message.method = std::move(*method->get_if<std::string>());
    if (params != nullptr) message.body = std::move(*params);
  }
  return message;
}

std::string request_text(const Json& id, std::string_view method, const Json& params) {
  return Envelope().add("id", id).add_call(method, params).close();
}

std::string notification_text(std::string_view method, const Json& params) {
  return Envelope().add_call(method, params).close();
}

std::string result_text(const Json& id, const Json& result) {
  return Envelope().add("id", id).add("result", result).close();
}

std::string error_text(const Json& id, const RpcError& error) {
  const Json body =
      Json::Object{{"code", static_cast<int>(error.code())}, {"message", error.what()}};
  return Envelope().add("id", id).add("error", body).close();
}

}  // namespace hlod
