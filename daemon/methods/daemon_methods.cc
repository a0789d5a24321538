// daemon/*, and cancellation.
#include <unistd.h>

#include <array>

#include "daemon/methods/methods.h"
#include "daemon/methods/work_json.h"
#include "daemon/server/server.h"
#include "support/error.h"
#include "support/io/version.h"

namespace hlod {
namespace {

Json document_json(const DocumentSummary& document) {
  constexpr std::array<std::string_view, 3> kOwners = {"editor", "daemon", "build"};
  return Json::Object{{"uri", document.uri},
                      {"owner", kOwners[document.key.owner]},
                      {"version", document.version},
                      {"bytes", document.bytes},
                      {"instructions", document.instructions},
                      {"memory", document.memory},
                      {"unsaved", document.is_unsaved},
                      {"work", work_json(document.work)}};
}

Json stats(Call& call) {
  const Workspace::Summary summary = call.workspace().summary();
  const Server::Counters& counters = call.server().counters();
  Json::Array modules;
  for (const DocumentSummary& each : summary.documents) modules.push_back(document_json(each));
  return Json::Object{{"pid", getpid()},
                      {"uptime_seconds", call.server().uptime() / std::chrono::seconds(1)},
                      {"clients", call.server().client_count()},
                      {"requests", counters.requests.load()},
                      {"notifications", counters.notifications.load()},
                      {"memory", summary.memory},
                      {"memory_budget", summary.memory_budget},
                      {"dropped", summary.dropped},
                      {"work", work_json(summary.work)},
                      {"modules", modules}};
}

Json identify(Call& call) {
  return Json::Object{{"version", version()},
                      {"build", build_id()},
                      {"protocol", kProtocolVersion},
                      {"unsaved", call.workspace().unsaved_count()}};
}

Json::Array save_copies(Call& call) {
  Json::Array saved;
  try {
    for (const auto& [uri, path] : call.server().recovery_files().save({})) {
      saved.emplace_back(Json::Object{{"uri", uri}, {"path", path}});
    }
  } catch (const Error& error) {
    if (!call.params()["force"].boolean_or(false)) {
      throw Error(std::string(error.what()) + ". Save or close it, or give \"force\": true");
    }
  }
  return saved;
}

Json shut_down(Call& call) {
  const Json::Array saved = save_copies(call);
  call.server().stop_listening();  // Whoever hears the reply may start another at once.
  call.client().set_exit_status(0);
  call.client().finish(Client::Ending::kServer);
  return saved.empty() ? Json() : Json(Json::Object{{"saved", saved}});
}

Json cancel(Call& call) {
  call.client().cancel(call.params()["id"].json());
  return nullptr;
}

}  // namespace

std::vector<Method> daemon_methods() {
  return {{"daemon/stats", stats, Method::kConcurrent},
          {"daemon/version", identify, Method::kImmediate},
          {"daemon/shutdown", shut_down, Method::kImmediate},
          {"$/cancelRequest", cancel, Method::kImmediate}};
}

}  // namespace hlod
