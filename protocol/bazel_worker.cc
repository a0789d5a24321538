#include "protocol/bazel_worker.h"

#include <utility>

#include "protocol/field.h"
#include "protocol/limits.h"
#include "protocol/rpc_error.h"

namespace hlod {
namespace {

// Members with their default value are left out, and new ones may appear.
WorkRequest decode(std::string_view text) {
  const Json json = Json::parse(text);
  const Field fields(json, "request");
  WorkRequest request{.cancel = fields["cancel"].boolean_or(false)};
  if (fields["requestId"]) request.id = fields["requestId"].integer();
  if (fields["arguments"]) request.arguments = fields["arguments"].strings();
  if (fields["sandboxDir"]) request.sandbox_directory = fields["sandboxDir"].string();
  return request;
}

}  // namespace

std::string encode(const WorkResponse& response) {
  Json json = Json::Object{{"requestId", response.id}, {"exitCode", response.exit_code}};
  json.set("output", response.output);
  if (response.was_cancelled) json.set("wasCancelled", true);
  return json.dump() + "\n";
}

std::optional<WorkRequest> WorkRequestReader::next() {
  while (scanned_ < buffer_.size()) {
    if (!ends_request(buffer_[scanned_++])) continue;
    const size_t start = std::exchange(start_, scanned_);
    return decode(std::string_view(buffer_).substr(start, scanned_ - start));
  }
  buffer_.erase(0, std::exchange(start_, 0));
  scanned_ = buffer_.size();
  if (scanned_ > limits::kMessageBytes) {
    throw RpcError(ErrorCode::kInvalidRequest,
                   "a work request exceeds " + std::to_string(limits::kMessageBytes) + " bytes");
  }
  return std::nullopt;
}

bool WorkRequestReader::ends_request(char c) {
  if (in_string_) {
    in_string_ = is_escaped_ || c != '"';
    is_escaped_ = !is_escaped_ && c == '\\';
  } else if (c == '{') {
    ++depth_;
  } else if (depth_ > 0) {
    in_string_ = c == '"';
    return c == '}' && --depth_ == 0;
  } else if (c != ' ' && c != '\t' && c != '\r' && c != '\n') {
    throw RpcError(ErrorCode::kParseError,
                   "a work request must be a JSON object: set requires-worker-protocol to json");
  }
  return false;
}

}  // namespace hlod
