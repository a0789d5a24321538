#include "daemon/server/method.h"

#include "daemon/server/server.h"
#include "protocol/uri.h"

namespace hlod {

const std::string& uri_in(Field params) {
  return (params["textDocument"] ? params["textDocument"] : params)["uri"].string();
}

Call::~Call() {
  if (document_ && document_->version() != version_when_locked_)
    document_->add_author(client_.id());
}

std::string Call::take_string(Field field) {
  return std::move(const_cast<std::string&>(field.string()));  // It is a part of `params_`.
}

Attachments& Call::services() const { return server_.services(); }

Workspace& Call::workspace() const { return server_.workspace(); }

DocumentKey Call::key(OpenDocument::Owner owner) const {
  return {owner, owner == OpenDocument::kEditor ? client_.id() : 0, percent_decode(uri())};
}

OpenDocument& Call::document() {
  if (document_) return *document_;
  document_ = workspace().find(key(OpenDocument::kEditor));
  if (!document_) document_ = workspace().find(key(OpenDocument::kDaemon));
  if (!document_) throw RpcError(ErrorCode::kInvalidParams, uri() + " is not open");
  version_when_locked_ = document_->version();
  return *document_;
}

void Call::throw_if_cancelled() const {
  if (cancelled_) throw RpcError(ErrorCode::kRequestCancelled, "the request was cancelled");
}

}  // namespace hlod
