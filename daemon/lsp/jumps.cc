// To the instruction that defines a value, and to the Python line. They answer to LSP's
// "implementation" and "declaration", for which every editor has a key.
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "daemon/lsp/features.h"
#include "daemon/lsp/mentions.h"
#include "daemon/lsp/session.h"
#include "daemon/lsp/view.h"
#include "ir/core/source_location.h"
#include "protocol/uri.h"

namespace hlod {
namespace {

// The one that is named there, or else the one whose statement it is.
InstructionId instruction_at(const Caret& caret) {
  const std::optional<Mention> mention = mention_at(caret.document(), caret.offset);
  if (mention && mention->symbol.instruction) return mention->symbol.instruction;
  const std::optional<LocatedStatement> statement = caret.document().statement_at(caret.offset);
  return statement ? statement->instruction : InstructionId{};
}

Json value_definitions(Call& call) {
  const Caret caret = caret_of(call);
  const InstructionId id = instruction_at(caret);
  if (!id) return nullptr;
  Json::Array locations;
  InstructionId last;
  for (const Position value : caret.unit().analyses().values({id})) {
    if (std::exchange(last, value.instruction) == value.instruction) continue;
    locations.push_back(caret.location(definition_of(caret.document(), {value.instruction})));
  }
  return locations;
}

// A relative path starts at the workspace's root, or without one beside the module.
std::string uri_of_source(Call& call, const std::string& path) {
  if (path.starts_with('/')) return file_uri(path);
  const Field root = Field(session_of(call.client()).initialize_params)["rootUri"];
  const std::string folder = root ? root.string() : call.uri().substr(0, call.uri().rfind('/'));
  return absl::StrCat(folder, folder.ends_with('/') ? "" : "/", percent_encode(path));
}

Json python_line(Call& call) {
  const Caret caret = caret_of(call);
  const InstructionId id = instruction_at(caret);
  if (!id) return nullptr;
  for (const SourceFrame& frame : source_stack(caret.module(), id)) {
    if (frame.file.empty() || frame.file.starts_with('<')) continue;  // Such as `<stdin>`.
    const Json start = Json::Object{{"line", std::clamp<int64_t>(frame.line, 1, INT32_MAX) - 1},
                                    {"character", std::clamp<int64_t>(frame.column, 0, INT32_MAX)}};
    return Json::Object{{"uri", uri_of_source(call, frame.file)},
                        {"range", Json::Object{{"start", start}, {"end", start}}}};
  }
  return nullptr;
}

}  // namespace

Feature jumps_feature() {
  return {{{"textDocument/implementation", value_definitions},
           {"textDocument/declaration", python_line}},
          {{"implementationProvider", true}, {"declarationProvider", true}}};
}

}  // namespace hlod
