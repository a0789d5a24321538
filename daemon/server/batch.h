#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "protocol/event_loop.h"
#include "protocol/json.h"
#include "support/mutex.h"

namespace hlod {

// Gathers the replies to a batch. Its requests share it, and it sends them when the last lets go.
class BatchReply {
 public:
  explicit BatchReply(std::shared_ptr<Channel> channel) : channel_(std::move(channel)) {}
  BatchReply(const BatchReply&) = delete;
  BatchReply& operator=(const BatchReply&) = delete;
  ~BatchReply();

  size_t reserve();  // The next slot.
  void put(size_t slot, const Json& id, std::string reply);

 private:
  std::shared_ptr<Channel> channel_;
  Mutex mutex_;
  std::vector<std::string> replies_ ABSL_GUARDED_BY(mutex_);
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace hlod
