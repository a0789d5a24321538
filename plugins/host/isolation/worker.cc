#include "plugins/host/isolation/worker.h"

#include <absl/strings/ascii.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "plugins/host/api/ir_invariants.h"
#include "plugins/host/isolation/channel.h"
#include "plugins/host/isolation/delta.h"
#include "plugins/host/isolation/messages.h"
#include "support/error.h"
#include "support/io/process.h"

namespace hlod {
namespace {

// Forking the daemon could copy a lock that another thread holds, so the worker starts afresh.
// /proc/self/exe is this very program, even after an upgrade has replaced its file.
pid_t spawn_worker(const Descriptor& channel) {
  return spawn({.words = {"hlod", std::string(kWorkerArgument)},
                .program = "/proc/self/exe",
                .descriptors = {{STDIN_FILENO, kNullDevice},
                                {STDOUT_FILENO, kNullDevice},
                                {kWorkerChannel, channel.get()}}},
               "could not be given a process");
}

RecordWriter start_request(Request request, PassLimits limits, std::string_view image) {
  RecordWriter out;
  out.number(static_cast<uint64_t>(request));
  out.number(limits.seconds);
  out.number(limits.mebibytes);
  out.text(image);
  return out;
}

// What `read` makes of the answer, which comes from a process that ran the plugin's code.
auto read_answer(const ChildResult& ended, auto read) {
  if (!ended.succeeded) {
    const std::string log(absl::StripTrailingAsciiWhitespace(ended.log));
    throw Error(log.empty() ? ended.text : ended.text + "\nIts standard error ends:\n" + log);
  }
  try {
    RecordReader in(ended.text);
    return read(in);
  } catch (const DamagedRecord&) {
    throw Error("damaged the memory of its process: what came back makes no sense");
  }
}

// Makes the edits of a run, and returns the rest of its answer.
PassOutcome apply_run(RecordReader& in, Module& module, Translations& ids) {
  in.flag();  // Whether it used analyses, which is for the worker to know.
  PassOutcome outcome = read_outcome(in);
  ChangeFeed edits(module, ChangeFeed::kFromNow);
  in.list([&] {
    RecordReader delta(in.view());
    apply_delta(delta, module, ids);
  });
  check_invariants(module, edits.take());
  return outcome;
}

}  // namespace

Worker::Worker() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("could not be given a socket");
  }
  channel_ = Descriptor(ends[0]);
  process_ = spawn_worker(Descriptor(ends[1]));
}

// Hanging up makes the worker stop the pass that it may be running, and then end.
Worker::~Worker() {
  shutdown(channel_.get(), SHUT_RDWR);
  wait_for(process_);
}

bool Worker::is_alive() const { return !is_readable(channel_.get(), 0); }

ChildResult Worker::ask(const RecordWriter& request, const std::atomic<bool>* cancelled) {
  const bool sent = send_message(channel_.get(), request.bytes());
  while (sent && !is_readable(channel_.get(), 50)) {
    if (cancelled && *cancelled) throw Error("was cancelled");
  }
  const std::optional<std::string> reply = receive_message(channel_.get());
  if (!reply) throw Error("lost its worker process");
  RecordReader in(*reply);
  return {in.flag(), in.text(), in.text()};
}

PassOutcome IsolatedRunner::run(std::string_view image, const PassCall& call, PassLimits limits,
                                const std::atomic<bool>* cancelled) {
  if (!worker_ || !worker_->is_alive()) {
    worker_.emplace();
    unsent_.emplace(module_);
  }
  Translations ids(/*is_replica=*/false);
  ChildResult ended;
  try {
    RecordWriter request = start_request(Request::kRun, limits, image);
    write_delta(request, module_, unsent_->take(), ids);
    write(request, call);
    ended = worker_->ask(request, cancelled);
  } catch (...) {
    worker_.reset();
    throw;
  }
  PassOutcome outcome =
      read_answer(ended, [&](RecordReader& in) { return apply_run(in, module_, ids); });
  outcome.log = std::move(ended.log);
  return outcome;
}

std::vector<PassInfo> describe_isolated(std::string_view image, PassLimits limits,
                                        const std::atomic<bool>* cancelled) {
  const ChildResult ended =
      Worker().ask(start_request(Request::kDescribe, limits, image), cancelled);
  return read_answer(ended, read_passes);
}

}  // namespace hlod
