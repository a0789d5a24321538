#include "protocol/event_loop.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/basic_stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <csignal>
#include <deque>

#include "protocol/framing.h"
#include "protocol/limits.h"
#include "support/mutex.h"

namespace hlod {
namespace {

using Executor = asio::io_context::executor_type;
using Stream = asio::posix::basic_stream_descriptor<Executor>;
using Timer = asio::basic_waitable_timer<std::chrono::steady_clock,
                                         asio::wait_traits<std::chrono::steady_clock>, Executor>;

Stream copy_of(asio::io_context& context, int descriptor) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy < 0) throw std::system_error(errno, std::generic_category(), "cannot use a descriptor");
  Stream stream(context, copy);
  stream.non_blocking(true);
  return stream;
}

class StreamChannel final : public Channel, public std::enable_shared_from_this<StreamChannel> {
 public:
  StreamChannel(asio::io_context& context, int input, int output)
      : input_(copy_of(context, input)), output_(copy_of(context, output)) {}

  void read(std::span<char> space, std::function<void(size_t)> done) override {
    const MutexLock lock(mutex_);
    input_.async_read_some(asio::buffer(space.data(), space.size()),
                           [done = std::move(done)](asio::error_code /*ends the input*/,
                                                    size_t count) { done(count); });
  }

  void send(std::string body) override {
    const MutexLock lock(mutex_);
    if (unsent_bytes_ > limits::kUnreadBytes) {
      fail("the client has left more than " + std::to_string(limits::kUnreadBytes) +
           " bytes unread");
    }
    if (!failure_.empty()) return;
    unsent_bytes_ += body.size();
    unsent_.push_back({frame_header(body.size()), std::move(body)});
    if (unsent_.size() == 1) flush();
  }

  std::string failure() const override {
    const MutexLock lock(mutex_);
    return failure_;
  }

  bool has_hung_up() override {
    const MutexLock lock(mutex_);
    pollfd state{.fd = output_.native_handle()};
    return poll(&state, 1, 0) > 0;
  }

  void when_sent(std::function<void()> done) override {
    const MutexLock lock(mutex_);
    when_sent_ = std::move(done);
    if (unsent_.empty()) report_sent();
  }

 private:
  struct Frame {
    std::string header, body;
    size_t sent = 0;

    std::array<asio::const_buffer, 2> rest() const {
      return {asio::buffer(header) + sent,
              asio::buffer(body) + (sent - std::min(sent, header.size()))};
    }
  };

  void flush() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    while (!unsent_.empty()) {
      Frame& frame = unsent_.front();
      asio::error_code error;
      frame.sent += output_.write_some(frame.rest(), error);
      if (error == asio::error::would_block) return flush_later();
      if (error && error != asio::error::interrupted) return fail(error.message());
      if (frame.sent == frame.header.size() + frame.body.size()) {
        unsent_bytes_ -= frame.body.size();
        unsent_.pop_front();
      }
    }
    report_sent();
  }

  void flush_later() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    output_.async_wait(Stream::wait_write, [self = shared_from_this()](asio::error_code) {
      const MutexLock lock(self->mutex_);
      self->flush();
    });
  }

  void fail(std::string reason) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    failure_ = std::move(reason);
    unsent_.clear();
    unsent_bytes_ = 0;
    asio::error_code ignored;
    input_.close(ignored);
    output_.close(ignored);
    report_sent();
  }

  void report_sent() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (when_sent_) asio::post(output_.get_executor(), std::exchange(when_sent_, nullptr));
  }

  mutable Mutex mutex_;
  Stream input_ ABSL_GUARDED_BY(mutex_);
  Stream output_ ABSL_GUARDED_BY(mutex_);
  std::deque<Frame> unsent_ ABSL_GUARDED_BY(mutex_);
  size_t unsent_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  std::string failure_ ABSL_GUARDED_BY(mutex_);
  std::function<void()> when_sent_ ABSL_GUARDED_BY(mutex_);
};

void accept_next(EventLoop& loop, const std::shared_ptr<Stream>& listener,
                 const std::function<void(int)>& accepted) {
  listener->async_wait(Stream::wait_read, [&loop, listener, accepted](asio::error_code) {
    for (int peer = 0;
         (peer = accept4(listener->native_handle(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      accepted(peer);
      close(peer);
    }
    if (errno == EAGAIN) return accept_next(loop, listener, accepted);
    // Out of descriptors, most likely. Trying again at once would spin.
    loop.after(std::chrono::milliseconds(100),
               [&loop, listener, accepted] { accept_next(loop, listener, accepted); });
  });
}

}  // namespace

struct EventLoop::State {
  asio::io_context context;
  asio::executor_work_guard<Executor> keeps_waiting{context.get_executor()};
  asio::basic_signal_set<Executor> signals{context};
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}

EventLoop::~EventLoop() = default;

void EventLoop::wait() { state_->context.run_one(); }

void EventLoop::poll() { state_->context.poll(); }

void EventLoop::post(std::function<void()> callback) {
  asio::post(state_->context.get_executor(), std::move(callback));
}

void EventLoop::after(std::chrono::milliseconds delay, std::function<void()> callback) {
  auto timer = std::make_shared<Timer>(state_->context, delay);
  timer->async_wait([timer, callback = std::move(callback)](asio::error_code) { callback(); });
}

void EventLoop::on_termination(std::function<void()> callback) {
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) state_->signals.add(number);
  state_->signals.async_wait([callback = std::move(callback)](asio::error_code error, int) {
    if (!error) callback();
  });
}

void EventLoop::accept(int listener, std::function<void(int)> accepted) {
  accept_next(*this, std::make_shared<Stream>(copy_of(state_->context, listener)), accepted);
}

std::shared_ptr<Channel> EventLoop::open(int input, int output) {
  return std::make_shared<StreamChannel>(state_->context, input, output);
}

}  // namespace hlod
