#include "daemon/server/batch.h"

#include "protocol/limits.h"
#include "protocol/message.h"

namespace hlod {

BatchReply::~BatchReply() {
  std::string text;
  text.reserve(bytes_ + replies_.size() + 1);
  for (const std::string& reply : replies_) text.append(text.empty() ? "[" : ",") += reply;
  if (!text.empty()) channel_->send(std::move(text += ']'));
}

size_t BatchReply::reserve() {
  const MutexLock lock(mutex_);
  replies_.emplace_back();
  return replies_.size() - 1;
}

void BatchReply::put(size_t slot, const Json& id, std::string reply) {
  const MutexLock lock(mutex_);
  if (bytes_ > limits::kUnreadBytes) {
    reply = error_text(id, {ErrorCode::kOverloaded, "the replies to this batch are too large"});
  }
  bytes_ += reply.size();
  replies_[slot] = std::move(reply);
}

}  // namespace hlod
