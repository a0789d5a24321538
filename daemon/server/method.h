// A method of the protocol. To add some, write a function that returns them and list it in
// daemon/methods/methods.cc, or for LSP in daemon/lsp/features.cc.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "daemon/server/client.h"
#include "protocol/field.h"
#include "protocol/rpc_error.h"

namespace hlod {

class Call;
class Server;
class Workspace;
struct DocumentKey;

struct Method {
  enum Order : uint8_t {
    // In the queue of the document that `uri` or `textDocument.uri` names.
    kDocument,
    // After the edits that this client sent before it, and alongside anything else.
    kConcurrent,
    // Before the client's next message is looked at.
    kImmediate,
  };

  std::string name;
  // The result is dropped for a notification. An RpcError is sent as it is, and hlod::Error as
  // kRequestFailed.
  std::function<Json(Call& call)> handle;
  Order order = kDocument;
};

// The `uri` or `textDocument.uri` of a kDocument method.
const std::string& uri_in(Field params);

// One request or notification, while it is handled.
class Call {
 public:
  Call(Server& server, Client& client, Json params, std::atomic<bool>& cancelled)
      : server_(server), client_(client), params_(std::move(params)), cancelled_(cancelled) {}

  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  Field params() const { return Field(params_); }
  // Moves a string out of the parameters, to spare a copy of a module's text.
  std::string take_string(Field field);
  Server& server() const { return server_; }
  Client& client() const { return client_; }
  // What lasts as long as the process, such as loaded plugins. Commands see the same.
  Attachments& services() const;

  // The document that the parameters name: this client's editor buffer, or else a module from
  // `module/open`. Throws RpcError if there is neither. It is the handler's until that returns.
  OpenDocument& document();
  HloFile& file() { return document().file(); }
  const std::string& uri() const { return uri_in(params()); }
  // For opening and closing, and for documents other than that one.
  Workspace& workspace() const;
  DocumentKey key(OpenDocument::Owner owner) const;

  // Long work should look now and then.
  const std::atomic<bool>& cancelled() const { return cancelled_; }
  void throw_if_cancelled() const;
  void cancel() { cancelled_ = true; }  // From any thread.

 private:
  Server& server_;
  Client& client_;
  Json params_;
  std::atomic<bool>& cancelled_;
  DocumentLock document_;
  int64_t version_when_locked_ = 0;
};

}  // namespace hlod
