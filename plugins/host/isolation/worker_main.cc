#include "plugins/host/isolation/worker_main.h"

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "plugins/host/api/call.h"
#include "plugins/host/api/library.h"
#include "plugins/host/isolation/channel.h"
#include "plugins/host/isolation/delta_recorder.h"
#include "plugins/host/isolation/messages.h"
#include "plugins/host/isolation/supervisor.h"
#include "support/error.h"
#include "support/io/files.h"

namespace hlod {
namespace {

// Loads a private copy. The process is about to end, and closes it then.
Library load(std::string_view image) {
  Descriptor copy = anonymous_file("plugin.so");
  write_all(copy.get(), image, "a copy of the library");
  return Library(absl::StrCat("/proc/self/fd/", copy.release()));
}

template <typename Key>
void translate(std::vector<Key>& ids, const Translation<Key>& translation) {
  for (Key& id : ids) id = translation.to_local(id);
}

class Replica {
 public:
  ChildResult serve(RecordReader in) {
    const Request request = in.choice(Request::kRun);
    const PassLimits limits{static_cast<int64_t>(in.number()), static_cast<int64_t>(in.number())};
    const std::string_view image = in.view();
    if (request == Request::kDescribe) {
      return run_supervised([&] { return describe(image); }, limits, kWorkerChannel);
    }
    apply_delta(in, module_, ids_);
    if (wants_analyses_) analyses();
    const PassCall call = local_call(read_call(in));
    ChildResult ended = run_supervised([&] { return run(image, call); }, limits, kWorkerChannel);
    // A pass that asked for analyses will ask again, and its next process should inherit them.
    wants_analyses_ = wants_analyses_ || (ended.succeeded && RecordReader(ended.text).flag());
    return ended;
  }

 private:
  static std::string describe(std::string_view image) {
    RecordWriter out;
    write(out, load(image).passes());
    return out.bytes();
  }

  std::string run(std::string_view image, const PassCall& call) {
    const Library library = load(image);
    DeltaRecorder edits(module_, ids_, call.wants_steps);
    Transaction transaction(module_);
    const PassOutcome outcome = call_pass(library, call, module_, transaction,
                                          [&]() -> const Analyses& { return analyses(); },
                                          {.after_rewrite = [&] { edits.end_step(); }});
    transaction.commit();
    RecordWriter out;
    out.number(analyses_.has_value());
    write(out, outcome);
    out.list(edits.finish(), [&](const std::string& delta) { out.text(delta); });
    return out.bytes();
  }

  const Analyses& analyses() {
    if (!analyses_) analyses_.emplace(module_);
    analyses_->update();
    return *analyses_;
  }

  PassCall local_call(PassCall call) const {
    translate(call.backlog.instructions, ids_.instructions);
    translate(call.backlog.users_changed, ids_.instructions);
    translate(call.backlog.computations, ids_.computations);
    translate(call.backlog.callers_changed, ids_.computations);
    return call;
  }

  Module module_;
  Translations ids_{/*is_replica=*/true};
  std::optional<Analyses> analyses_;
  bool wants_analyses_ = false;
};

}  // namespace

void be_plugin_worker() {
  // The daemon's sockets must close when the daemon closes them.
  closefrom(kWorkerChannel + 1);
  std::signal(SIGCHLD, SIG_DFL);
  Replica replica;
  while (const std::optional<std::string> request = receive_message(kWorkerChannel)) {
    ChildResult ended;
    bool is_sound = true;
    try {
      ended = replica.serve(RecordReader(*request));
    } catch (const std::exception& error) {
      ended.text = std::string("could not be run: ") + error.what();
      is_sound = false;
    }
    RecordWriter reply;
    reply.number(ended.succeeded);
    reply.text(ended.text);
    reply.text(ended.log);
    if (!send_message(kWorkerChannel, reply.bytes()) || !is_sound) break;
  }
  _exit(0);
}

}  // namespace hlod
