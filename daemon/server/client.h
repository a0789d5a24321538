// One connection, as handlers see it.
#pragma once

#include <atomic>
#include <functional>
#include <string_view>

#include "daemon/workspace/open_document.h"
#include "protocol/json.h"

namespace hlod {

// What the `character` of a position counts.
enum class Encoding : uint8_t { kUtf16, kUtf8 };

// Any thread may use it.
class Client {
 public:
  virtual ~Client() = default;

  virtual void notify(std::string_view method, Json params) = 0;
  // `on_reply` gets the whole response, with its `result` or `error`, unless the client goes first.
  virtual void request(std::string_view method, Json params,
                       std::function<void(const Json& response)> on_reply = {}) = 0;

  Encoding encoding() const { return encoding_; }
  void set_encoding(Encoding encoding) { encoding_ = encoding; }
  Attachments& attachments() { return attachments_; }

 private:
  std::atomic<Encoding> encoding_ = Encoding::kUtf16;
  Attachments attachments_;
};

}  // namespace hlod
