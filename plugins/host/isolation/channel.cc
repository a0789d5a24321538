#include "plugins/host/isolation/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

namespace hlod {
namespace {

template <typename Byte, typename Transfer>
bool transfer_all(Byte* data, size_t size, Transfer transfer) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = transfer(data + done, size - done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += count;
  }
  return true;
}

}  // namespace

bool send_message(int socket, std::string_view message) {
  const auto put = [&](const char* data, size_t size) {
    return send(socket, data, size, MSG_NOSIGNAL);
  };
  const uint64_t size = message.size();
  return transfer_all(reinterpret_cast<const char*>(&size), sizeof(size), put) &&
         transfer_all(message.data(), size, put);
}

std::optional<std::string> receive_message(int socket) {
  const auto get = [&](char* data, size_t size) { return recv(socket, data, size, 0); };
  uint64_t size = 0;
  if (!transfer_all(reinterpret_cast<char*>(&size), sizeof(size), get)) return std::nullopt;
  std::string message(size, '\0');
  if (!transfer_all(message.data(), size, get)) return std::nullopt;
  return message;
}

bool is_readable(int socket, int milliseconds) {
  pollfd entry{.fd = socket, .events = POLLIN};
  return poll(&entry, 1, milliseconds) > 0;
}

}  // namespace hlod
