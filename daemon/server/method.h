// A method of the protocol. To add some, write a function that returns them and list it in
// daemon/methods/methods.cc, or for LSP in daemon/lsp/features.cc.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/server/client.h"
#include "daemon/server/edit_watch.h"
#include "daemon/workspace/workspace.h"
#include "protocol/field.h"
#include "protocol/rpc_error.h"

namespace hlod {

class Call;
class Server;

struct Method {
  enum Order : uint8_t {
    // In the queue of the document that the parameters name.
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

// The `uri`, `textDocument.uri` or `item.uri` of a kDocument method.
const std::string& uri_in(Field params);

// Work on more text than this would be felt as a delay in typing.
inline constexpr size_t kLargeBuffer = size_t{1} << 18;

// What a connection and its handler share about one message.
struct CallState {
  enum Place : uint8_t { kInOrder, kBackground, kReplica };

  Place place = kInOrder;
  std::atomic<bool> cancelled = false, outdated = false;
  std::function<void()> cancel;  // Also answers at once, where it can.
  std::optional<EditWatch> watch;

  RpcError cancellation() const;
};

// Thrown through a handler to have it run again in its state's new place.
struct Restart {};

// One request or notification, while it is handled.
class Call {
 public:
  Call(Server& server, Client& client, Json& params, CallState& state)
      : server_(server), client_(client), params_(params), state_(state) {}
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

  // Call one of these before work that grows with the module, having changed nothing. If the
  // document is an editor's large buffer, the handler starts again outside the buffer's queue, and
  // the next edit cancels it. In the background it has the buffer itself, and must call
  // `checkpoint` often. On the replica it has a copy, and need not.
  void run_in_background() { restart_in(CallState::kBackground); }
  void run_on_replica() { restart_in(CallState::kReplica); }
  void leave_replica();  // The document is the buffer itself from here on, as in the background.

  // Makes one of this client's buffers the call's document, as in the background: its next edit
  // cancels the call, even after `release`. Null if it is not open.
  OpenDocument* borrow(const std::string& uri);
  void release() { document_.reset(); }
  // Throws if the call is cancelled. In the background, it lets waiting requests use the buffer
  // first; if it returns, the text and the module are as they were.
  void checkpoint();
  std::string copy_text(Span span);  // With checkpoints.

  const std::atomic<bool>& cancelled() const { return state_.cancelled; }
  void throw_if_cancelled() const;
  void cancel() { state_.cancelled = true; }  // From any thread.

 private:
  void restart_in(CallState::Place place);
  void watch_edits();
  void lock_borrowed();
  void switch_to_replica();

  Server& server_;
  Client& client_;
  Json& params_;
  CallState& state_;
  DocumentLock document_;
  int64_t version_when_locked_ = 0;
  std::optional<DocumentKey> borrowed_;
  uint64_t checkpoints_ = 0;
};

}  // namespace hlod
