#include "daemon/server/method.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>
#include <utility>

#include "daemon/server/server.h"
#include "daemon/workspace/replica.h"
#include "protocol/uri.h"

namespace hlod {
namespace {

constexpr uint64_t kCheckpointsBetweenPauses = 64;
// A mutex is not fair: taken again at once, it would seldom go to the thread that waits for it.
constexpr std::chrono::microseconds kHandOver(50);
constexpr size_t kBytesBetweenCheckpoints = size_t{1} << 13;

}  // namespace

const std::string& uri_in(Field params) {
  if (params["textDocument"]) return params["textDocument"]["uri"].string();
  return (params["item"] && !params["uri"] ? params["item"] : params)["uri"].string();
}

RpcError CallState::cancellation() const {
  if (outdated) return {ErrorCode::kContentModified, "the text changed while the request ran"};
  return {ErrorCode::kRequestCancelled, "the request was cancelled"};
}

Call::~Call() {
  if (document_ && document_->version() != version_when_locked_) {
    document_->add_author(client_.id());
  }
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
  if (borrowed_) {
    lock_borrowed();
  } else if (state_.place == CallState::kInOrder) {
    document_ = workspace().find(key(OpenDocument::kEditor));
    if (!document_) document_ = workspace().find(key(OpenDocument::kDaemon));
    if (!document_) throw RpcError(ErrorCode::kInvalidParams, uri() + " is not open");
  } else {
    borrowed_ = key(OpenDocument::kEditor);
    lock_borrowed();
    if (state_.place == CallState::kReplica) switch_to_replica();
  }
  version_when_locked_ = document_->version();
  return *document_;
}

// Whatever edits or closes the buffer cancels the call first, under the same lock.
void Call::lock_borrowed() {
  document_ = workspace().find(*borrowed_);
  if (state_.cancelled) document_.reset();
  throw_if_cancelled();
}

void Call::switch_to_replica() {
  const std::shared_ptr<Replica> replica = Replica::of(*document_);
  std::optional<std::string> text;
  if (replica->needs_text()) text = copy_text({0, file().size()});
  Replica::Update update = replica->take_update(*document_, std::move(text));
  document_.reset();
  borrowed_.reset();
  document_ = DocumentLock(replica, &replica->apply(std::move(update)));
}

void Call::leave_replica() {
  if (state_.place != CallState::kReplica) return;
  release();
  borrowed_ = key(OpenDocument::kEditor);
}

void Call::restart_in(CallState::Place place) {
  if (state_.place >= place) return;
  if (document().owner() != OpenDocument::kEditor || file().size() <= kLargeBuffer) return;
  if (!state_.watch) watch_edits();
  state_.place = place;
  throw Restart();
}

void Call::watch_edits() {
  state_.watch.emplace(*document_, [&state = state_] {
    state.outdated = true;
    state.cancel();
  });
}

OpenDocument* Call::borrow(const std::string& uri) {
  release();
  state_.watch.reset();
  borrowed_ = {OpenDocument::kEditor, client_.id(), percent_decode(uri)};
  lock_borrowed();
  if (!document_) return nullptr;
  version_when_locked_ = document_->version();
  watch_edits();
  return document_.get();
}

void Call::checkpoint() {
  throw_if_cancelled();
  if (!borrowed_ || !document_ || ++checkpoints_ % kCheckpointsBetweenPauses != 0) return;
  if (!workspace().is_awaited(*borrowed_)) return;
  release();
  std::this_thread::sleep_for(kHandOver);
  lock_borrowed();
}

std::string Call::copy_text(Span span) {
  std::string text;
  text.reserve(span.end - span.begin);
  for (size_t at = span.begin; at < span.end; at += kBytesBetweenCheckpoints) {
    checkpoint();
    text += file().text({at, std::min(at + kBytesBetweenCheckpoints, span.end)});
  }
  return text;
}

void Call::throw_if_cancelled() const {
  if (state_.cancelled) throw state_.cancellation();
}

}  // namespace hlod
