#include "daemon/lsp/progress.h"

#include <map>

#include "daemon/lsp/features.h"
#include "daemon/lsp/session.h"
#include "support/mutex.h"

namespace hlod {
namespace {

// Attached to a client.
struct RunningCalls {
  Mutex mutex;
  std::map<std::string, Call*> by_token ABSL_GUARDED_BY(mutex);
  std::atomic<uint64_t> tokens_made = 0;
};

Json cancel(Call& call) {
  RunningCalls& running = call.client().attachments().get<RunningCalls>();
  const MutexLock lock(running.mutex);
  const auto found = running.by_token.find(call.params()["token"].json().dump());
  if (found != running.by_token.end()) found->second->cancel();
  return nullptr;
}

}  // namespace

// A token of our own may be used only once the editor has accepted it, by when the work may be
// over.
struct Progress::State {
  void begin(Client& client) {
    const MutexLock lock(mutex);
    send(client, beginning);
    has_begun = true;
    if (is_over) send_end(client);
  }

  void end(Client& client) {
    const MutexLock lock(mutex);
    is_over = true;
    if (has_begun) send_end(client);
  }

  void send_end(Client& client) const { send(client, Json::Object{{"kind", "end"}}); }
  void send(Client& client, const Json& value) const {
    client.notify("$/progress", Json::Object{{"token", token}, {"value", value}});
  }

  Json token, beginning;
  Mutex mutex;
  bool has_begun ABSL_GUARDED_BY(mutex) = false;
  bool is_over ABSL_GUARDED_BY(mutex) = false;
};

Progress::Progress(Call& call, const std::string& title, Cancellation cancellation)
    : client_(call.client()) {
  const Field given = call.params()["workDoneToken"];
  if (!given && !session_of(client_).supports({"window", "workDoneProgress"})) return;
  RunningCalls& running = client_.attachments().get<RunningCalls>();
  state_ = std::make_shared<State>();
  state_->token = given ? given.json() : Json("hlod/" + std::to_string(++running.tokens_made));
  state_->beginning = Json::Object{
      {"kind", "begin"}, {"title", title}, {"cancellable", cancellation == kCancellable}};
  if (cancellation == kCancellable) {
    const MutexLock lock(running.mutex);
    running.by_token[state_->token.dump()] = &call;
  }
  if (given) {
    state_->begin(client_);
    return;
  }
  client_.request("window/workDoneProgress/create", Json::Object{{"token", state_->token}},
                  [state = state_, &client = client_](const Json& response) {
                    if (response.find("error") == nullptr) state->begin(client);
                  });
}

Progress::~Progress() {
  if (!state_) return;
  state_->end(client_);
  RunningCalls& running = client_.attachments().get<RunningCalls>();
  const MutexLock lock(running.mutex);
  running.by_token.erase(state_->token.dump());
}

Feature progress_feature() {
  return {{{"window/workDoneProgress/cancel", cancel, Method::kImmediate}}};
}

}  // namespace hlod
