#include "cli/remote/command_methods.h"

#include <string>
#include <utility>

#include "cli/remote/bytes.h"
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
        sends_progress_(call.params()["progress"].boolean_or(false)),
        sends_files_(call.params()["files"].boolean_or(false)) {
    if (!directory_.starts_with('/')) call.params()["directory"].refuse("an absolute path");
  }

  void emit(Content content, std::string_view bytes) override {
    const std::string_view kind = content == Content::kMessage ? "stderr" : "stdout";
    if (bytes.empty()) return;
    if (pieces_.empty() || pieces_.back().kind != kind) pieces_.push_back({.kind = kind});
    pieces_.back().bytes += bytes;
  }
  void write(const std::string& path, std::string_view bytes) override {
    call_.throw_if_cancelled();
    if (!sends_files_) return Environment::write(path, bytes);
    pieces_.push_back({.kind = "file", .bytes = std::string(bytes), .path = path});
  }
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
    for (Piece& piece : pieces_) {
      output.emplace_back().set(piece.kind, bytes_json(std::move(piece.bytes)));
      if (!piece.path.empty()) output.back().set("path", bytes_json(piece.path));
    }
    return output;
  }

 private:
  struct Piece {
    std::string_view kind;
    std::string bytes, path;
  };

  Call& call_;
  const std::string directory_;
  const bool sends_progress_, sends_files_;
  std::vector<Piece> pieces_;
};

Json run_remotely(Call& call, CommandLineRunner run) {
  std::vector<std::string> words;
  for (const Field word : call.params()["arguments"].items()) words.push_back(bytes_in(word));
  RemoteEnvironment environment(call);
  const int status = run(words, environment);
  call.throw_if_cancelled();
  Json result;
  result.set("status", status).set("output", environment.take_output());
  return result;
}

}  // namespace

std::vector<Method> command_methods(CommandLineRunner run) {
  return {
      {"command/run", [run](Call& call) { return run_remotely(call, run); }, Method::kConcurrent}};
}

}  // namespace hlod
