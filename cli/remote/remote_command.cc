#include "cli/remote/remote_command.h"

#include <sys/stat.h>

#include <algorithm>

#include "cli/flag_file.h"
#include "cli/remote/bytes.h"
#include "cli/remote/daemon_client.h"
#include "support/io/socket.h"

namespace hlod {
namespace {

// In the daemon, such a path would lead to the daemon's own streams.
bool is_of_this_process(const std::string& path) {
  return path == "/dev/stdin" || path == "/dev/stdout" || path == "/dev/stderr" ||
         path == "/dev/tty" || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

// Standard input, pipes and the like: the daemon cannot read them, and could keep nothing of them.
bool is_stream(const std::string& path) {
  if (path == "-" || is_of_this_process(path)) return true;
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

bool needs_this_process(const std::vector<std::string>& words, const Arguments& arguments) {
  for (const auto& [name, values] : arguments.given) {
    if (name == "-o") continue;  // We write that ourselves.
    const bool is_input = name == "FILE" || name == "--baseline";
    if (std::ranges::any_of(values, is_input ? is_stream : is_of_this_process)) return true;
  }
  const std::optional<std::string> flag_file = flag_file_in(words);
  return flag_file && is_stream(*flag_file);
}

}  // namespace

std::optional<ExitStatus> run_in_daemon(const std::vector<std::string>& words,
                                        const Arguments& arguments, Environment& environment) {
  if (needs_this_process(words, arguments)) return std::nullopt;
  DaemonClient daemon = DaemonClient::connect(default_socket_path());
  if (!daemon.is_same_build()) {
    environment.err(
        "hlod: warning: working without the daemon, which is of another version but holds unsaved "
        "edits; 'hlod call daemon/shutdown' ends it\n");
    return std::nullopt;
  }
  Json::Array encoded;
  for (const std::string& word : words) encoded.push_back(bytes_json(word));
  const Json params = Json::Object{{"arguments", encoded},
                                   {"directory", bytes_json(environment.directory())},
                                   {"progress", true},
                                   {"files", true}};
  const Json reply = daemon.call("command/run", params, [&](const Message& message) {
    if (message.method == "command/progress") {
      environment.progress(Field(message.body)["text"].string());
    }
  });
  for (const Field piece : Field(reply)["output"].items()) {
    if (piece["stdout"]) environment.out(bytes_in(piece["stdout"]), Content::kData);
    if (piece["stderr"]) environment.err(bytes_in(piece["stderr"]));
    if (piece["file"]) environment.write(bytes_in(piece["path"]), bytes_in(piece["file"]));
  }
  return static_cast<ExitStatus>(Field(reply)["status"].integer());
}

}  // namespace hlod
