// Whole messages over the socket between the daemon and a worker.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hlod {

// Where a worker finds its end of the socket, and the argument that makes hlod one.
inline constexpr int kWorkerChannel = 3;
inline constexpr std::string_view kWorkerArgument = "--plugin-worker";

// A request is one of these, the limits and the library's bytes; kRun adds a delta and a PassCall.
// The reply is whether it went well, the answer or else the cause, and the plugin's log.
enum class Request : uint8_t { kDescribe, kRun };

// False, or none, if the other end has gone.
bool send_message(int socket, std::string_view message);
std::optional<std::string> receive_message(int socket);
// Whether a message or the end of the stream is there within that time.
bool is_readable(int socket, int milliseconds);

}  // namespace hlod
