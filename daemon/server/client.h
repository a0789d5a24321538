// One connection, as handlers see it.
#pragma once

#include <atomic>
#include <functional>
#include <string_view>

#include "daemon/workspace/open_document.h"
#include "protocol/json.h"

namespace hlod {

class Call;

// What the `character` of a position counts.
enum class Encoding : uint8_t { kUtf16, kUtf8 };

// Any thread may use it.
class Client {
 public:
  virtual ~Client() = default;

  virtual uint64_t id() const = 0;
  virtual void notify(std::string_view method, Json params) = 0;
  // `on_reply` gets the whole response, with its `result` or `error`, unless the client goes first.
  virtual void request(std::string_view method, Json params,
                       std::function<void(const Json& response)> on_reply = {}) = 0;
  // Runs `handle` on a document after what is now in its queue, as if the client had notified us.
  virtual void schedule(const std::string& uri, Json (*handle)(Call&)) = 0;
  virtual void cancel(const Json& request_id) = 0;

  enum class Ending : uint8_t { kConnection, kServer };
  // For a kImmediate method. Reads no more, and ends once all that was read has been answered.
  virtual void finish(Ending ending) = 0;
  // What `hlod lsp` exits with when this client has gone.
  void set_exit_status(int status) { exit_status_ = status; }
  int exit_status() const { return exit_status_; }

  Encoding encoding() const { return encoding_; }
  void set_encoding(Encoding encoding) { encoding_ = encoding; }
  Attachments& attachments() { return attachments_; }

 private:
  std::atomic<int> exit_status_ = 0;
  std::atomic<Encoding> encoding_ = Encoding::kUtf16;
  Attachments attachments_;
};

}  // namespace hlod
