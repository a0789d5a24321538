#include <absl/strings/str_cat.h>

#include "daemon/server/methods.h"
#include "daemon/server/positions.h"

namespace hlod {
namespace {

constexpr uint32_t kMostNodesShown = 16;
constexpr size_t kMostPositionsShown = 8;

// Costs no more for a tuple of 30,000 elements than for one of a few.
std::string shape_summary(const Shape& shape) {
  if (shape.node_count() > kMostNodesShown) {
    return absl::StrCat("a tuple of ", shape.tuple_size(), " elements");
  }
  return absl::StrCat("`", shape.text(), "`, ", shape.byte_size(), " bytes");
}

std::string listed(const Module& module, const std::vector<Position>& positions) {
  std::string text;
  for (size_t i = 0; i < positions.size(); ++i) {
    if (i == kMostPositionsShown) return absl::StrCat(text, " and ", positions.size() - i, " more");
    absl::StrAppend(&text, i > 0 ? ", `" : "`", position_text(module, positions[i]), "`");
  }
  return text;
}

Json hover(Call& call) {
  const Positions positions(call.file(), call.client().encoding());
  const size_t offset = positions.offset(call.params()["position"]);
  Unit& unit = call.file().unit_at(offset);
  const auto definition = unit.document().definition_at(offset - unit.offset());
  if (!definition) return nullptr;
  const auto [id, span] = *definition;
  const Module& module = unit.module();
  const Analyses& analyses = unit.analyses();
  std::string text = absl::StrCat("`%", module[id].name, "`: ", shape_summary(module[id].shape),
                                  "\n\nValue: ", listed(module, analyses.ssa_values({id})),
                                  "\n\nBuffer: ", listed(module, analyses.buffer({id})));
  Json contents, result;
  contents.set("kind", "markdown").set("value", std::move(text));
  result.set("contents", std::move(contents)).set("range", positions.range(unit.in_file(span)));
  return result;
}

}  // namespace

std::vector<Method> hover_methods() { return {{"textDocument/hover", hover}}; }

}  // namespace hlod
