// command/run: the daemon's side of `--daemon`.
#include "cli/remote/bytes.h"
#include "cli/run.h"
#include "daemon/methods/methods.h"
#include "daemon/workspace/workspace.h"
#include "support/error.h"

namespace hlod {
namespace {

// The client's directory, and the files that the workspace keeps warm.
class RemoteEnvironment final : public Environment {
 public:
  explicit RemoteEnvironment(Call& call)
      : call_(call),
        directory_(bytes_in(call.params()["directory"])),
        sends_progress_(call.params()["progress"].boolean_or(false)) {
    if (!directory_.starts_with('/')) call.params()["directory"].refuse("an absolute path");
  }

  void out(std::string_view bytes) override { add("stdout", bytes); }
  void err(std::string_view bytes) override { add("stderr", bytes); }
  void progress(std::string_view line) override {
    if (sends_progress_) call_.client().notify("command/progress", Json::Object{{"text", line}});
  }
  std::string directory() const override { return directory_; }
  std::string standard_input() override { throw Error("the daemon has no standard input"); }
  Attachments& services() override { return call_.services(); }

  std::shared_ptr<HloFile> load(const std::string& path) override {
    call_.throw_if_cancelled();
    if (path == "-") return Environment::load(path);
    const DocumentLock document = call_.workspace().load(resolve(path), path);
    return {document, &document->file()};
  }

  Json take_output() {
    Json::Array output;
    for (auto& [stream, bytes] : pieces_) {
      output.emplace_back().set(stream, bytes_json(std::move(bytes)));
    }
    return output;
  }

 private:
  void add(std::string_view stream, std::string_view bytes) {
    if (bytes.empty()) return;
    if (pieces_.empty() || pieces_.back().first != stream) pieces_.emplace_back(stream, "");
    pieces_.back().second += bytes;
  }

  Call& call_;
  const std::string directory_;
  const bool sends_progress_;
  std::vector<std::pair<std::string_view, std::string>> pieces_;
};

Json run(Call& call) {
  std::vector<std::string> words;
  for (const Field word : call.params()["arguments"].items()) words.push_back(bytes_in(word));
  RemoteEnvironment environment(call);
  const int status = run_pure_command_line(words, environment);
  call.throw_if_cancelled();
  Json result;
  result.set("status", status).set("output", environment.take_output());
  return result;
}

}  // namespace

std::vector<Method> command_methods() { return {{"command/run", run, Method::kConcurrent}}; }

}  // namespace hlod
