// Waiting for descriptors, timers and signals. All of Asio is behind this header.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace hlod {

// Bytes to and from one peer. Any thread may use it, and no call blocks.
class Channel {
 public:
  virtual ~Channel() = default;

  // `done` gets a count of bytes, which is zero at the end of the input.
  virtual void read(std::span<char> space, std::function<void(size_t)> done) = 0;
  // Writes a framed message at once if the peer has room for it, and later if not. Past
  // limits::kUnreadBytes it gives up on the peer.
  virtual void send(std::string body) = 0;
  // Why no more can be sent. Empty until then.
  virtual std::string failure() const = 0;
  // Whether the peer has closed both ways, as opposed to having only stopped writing.
  virtual bool has_hung_up() { return false; }
  virtual void when_sent(std::function<void()> done) = 0;  // Or failed.
};

// Callbacks run inside `wait` and `poll`, which one thread calls at a time. They must be quick.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  void wait();  // Runs one callback, when there is one.
  void poll();  // Runs those that are ready.
  void post(std::function<void()> callback);
  void after(std::chrono::milliseconds delay, std::function<void()> callback);
  void on_termination(std::function<void()> callback);  // SIGTERM, SIGINT or SIGHUP.

  // Both work on copies of the descriptors. `accepted` only borrows the new one too.
  void accept(int listener, std::function<void(int)> accepted);
  std::shared_ptr<Channel> open(int input, int output);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hlod
