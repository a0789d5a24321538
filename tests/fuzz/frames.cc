// Streams of JSON-RPC frames and of Bazel's requests, read whole and in pieces. Then each line of
// the same input goes to a server as one message.
#include <absl/strings/str_split.h>

#include <algorithm>
#include <vector>

#include "protocol/bazel_worker.h"
#include "protocol/framing.h"
#include "protocol/message.h"
#include "tests/fuzz/dispatch.h"
#include "tests/fuzz/fuzz.h"

namespace hlod::test {
namespace {

using Log = std::vector<std::string>;

std::string reply_to(std::string_view body) {
  try {
    const Message message = Message::from(Json::parse(body));
    return result_text(message.id, Json::Array{message.method, message.body, message.fault});
  } catch (const RpcError& error) {
    return error_text(nullptr, error);
  }
}

void read_frames(std::string_view stream, size_t piece, Log& log) {
  FrameReader reader(size_t{1} << 20);
  while (!stream.empty()) {
    const std::span<char> space = reader.space();
    const size_t count = stream.copy(space.data(), std::min(piece, space.size()));
    stream.remove_prefix(count);
    reader.filled(count);
    while (const auto body = reader.next()) log.push_back(reply_to(*body));
  }
}

void read_work_requests(std::string_view stream, size_t piece, Log& log) {
  WorkRequestReader reader;
  for (size_t at = 0; at < stream.size(); at += piece) {
    reader.feed(stream.substr(at, piece));
    while (const auto request = reader.next()) {
      log.push_back(encode({.id = request->id, .output = Json(request->arguments).dump()}));
    }
  }
}

void fuzz(std::string_view stream) {
  for (const auto read : {read_frames, read_work_requests}) {
    const auto replies = [&](size_t piece) {
      Log log;
      try {
        read(stream, piece, log);
      } catch (const RpcError&) {
        log.emplace_back("refused");
      }
      return log;
    };
    require(replies(stream.size()) == replies(1 + stream.size() % 7),
            "the messages depend on how the stream was split");
  }
  dispatch(absl::StrSplit(std::string(stream), '\n'));
}

}  // namespace
}  // namespace hlod::test

int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  hlod::test::fuzz({data, size});
  return 0;
}
