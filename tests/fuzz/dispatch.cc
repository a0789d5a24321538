#include "tests/fuzz/dispatch.h"

#include <algorithm>
#include <array>

#include "daemon/lsp/features.h"
#include "daemon/server/connection.h"
#include "daemon/server/server.h"
#include "support/io/log.h"
#include "tests/fuzz/fuzz.h"

namespace hlod::test {
namespace {

// A client that has written all that it ever will.
struct Script final : Channel {
  void read(std::span<char> space, std::function<void(size_t)> done) override {
    const size_t count = input.copy(space.data(), space.size());
    input.erase(0, count);
    done(count);
  }
  void send(std::string body) override { output.push_back(std::move(body)); }
  std::string failure() const override { return {}; }
  void when_sent(std::function<void()> done) override { done(); }

  std::string input;
  std::vector<std::string> output;
};

// One, or those of a batch.
std::vector<Message> messages_in(Json json) {
  auto* batch = json.get_if<Json::Array>();
  if (batch == nullptr || batch->empty()) return {Message::from(std::move(json))};
  std::vector<Message> messages;
  for (Json& item : *batch) messages.push_back(Message::from(std::move(item)));
  return messages;
}

bool stays_in_memory(const Message& message) {
  constexpr auto kFamilies = std::to_array<std::string_view>(
      {"textDocument/", "callHierarchy/", "analysis/", "module/", "$/", "window/"});
  constexpr auto kOthers = std::to_array<std::string_view>(
      {"", "initialize", "shutdown", "workspace/symbol", "daemon/stats"});
  const std::string& method = message.method;
  if (method == "module/open") {
    const Json* text = message.body.find("text");
    return text != nullptr && !text->is_null();
  }
  return std::ranges::count(kOthers, method) > 0 ||
         std::ranges::any_of(kFamilies, [&](auto family) { return method.starts_with(family); });
}

bool wants_reply(const Message& message) {
  return message.kind == Message::kRequest || message.kind == Message::kInvalid;
}

// Returns how many replies are due.
int64_t write(Script& script, std::string_view body) {
  std::vector<Message> messages;
  try {
    messages = messages_in(Json::parse(body));
  } catch (const RpcError&) {
    messages = {Message()};
  }
  if (!std::ranges::all_of(messages, stays_in_memory)) return 0;
  script.input.append(frame_header(body.size())).append(body);
  return std::ranges::count_if(messages, wants_reply);
}

void serve(const std::shared_ptr<Script>& script) {
  set_log_level(LogLevel::kError);
  Attachments services;
  Server server({.memory_budget = SIZE_MAX, .synchronous = true}, server_methods(), services);
  Connection::start(server, script, [&](int /*exit_status*/) { server.scheduler().stop(); });
  server.scheduler().run(std::chrono::minutes(1));
}

int64_t count_replies(const std::string& body) {
  int64_t count = 0;
  for (const Message& message : messages_in(Json::parse(body))) {
    require(message.kind != Message::kInvalid, "the server sent " + body);
    if (message.kind != Message::kResponse) continue;
    const Field code = Field(message.body)["error"]["code"];
    require(!code || code.integer() != static_cast<int>(ErrorCode::kInternalError), body);
    ++count;
  }
  return count;
}

}  // namespace

void dispatch(const std::vector<std::string>& bodies) {
  const auto script = std::make_shared<Script>();
  int64_t due = 0;
  for (const std::string& body : bodies) due += write(*script, body);
  serve(script);
  for (const std::string& body : script->output) due -= count_replies(body);
  require(due == 0, std::to_string(due) + " replies are missing");
}

}  // namespace hlod::test
