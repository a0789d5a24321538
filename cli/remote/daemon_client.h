// The other end of the daemon's socket, for `hlod call` and `--daemon`.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "protocol/framing.h"
#include "protocol/message.h"
#include "support/io/files.h"

namespace hlod {

class DaemonClient {
 public:
  // Starts a daemon if none listens there. One of another build is replaced, unless that would
  // lose unsaved edits. Throws Error.
  static DaemonClient connect(const std::string& socket_path);
  bool is_same_build() const { return is_same_build_; }

  // Waits for the result. Throws RpcError for the daemon's errors, and Error if it goes away.
  Json call(std::string_view method, const Json& params,
            const std::function<void(const Message&)>& on_notification = {});

 private:
  explicit DaemonClient(Descriptor socket) : socket_(std::move(socket)) {}

  bool is_usable();
  void shut_down();
  void set_timeout(int seconds);
  Message receive();

  Descriptor socket_;
  FrameReader reader_{SIZE_MAX};
  bool is_same_build_ = false;
};

}  // namespace hlod
