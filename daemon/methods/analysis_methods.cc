// analysis/*: questions to the incremental analyses.
#include <algorithm>

#include "daemon/methods/methods.h"
#include "daemon/workspace/lookup.h"
#include "support/error.h"

namespace hlod {
namespace {

FoundInstruction named_instruction(const HloFile& file, Field params) {
  InstructionName name{params["instruction"].string()};
  if (params["computation"]) name.computation = params["computation"].string();
  if (params["module"]) name.module = params["module"].index();
  try {
    return find_instruction(file, name);
  } catch (const Error& error) {
    throw RpcError(ErrorCode::kInvalidParams, error.what());
  }
}

uint32_t node_at(const Shape& shape, Field index) {
  if (!index) return 0;
  ShapeIndex path;
  for (const Field step : index.items()) path.push_back(static_cast<int64_t>(step.index()));
  const std::optional<uint32_t> node = shape.node_at(path);
  if (!node) index.refuse("within the instruction's shape");
  return *node;
}

Json sorted_texts(const Module& module, const std::vector<Position>& positions) {
  std::vector<std::string> texts;
  texts.reserve(positions.size());
  for (const Position position : positions) texts.push_back(position_text(module, position));
  // The order of the text leaves long runs, which merging takes as they are.
  std::vector<std::string*> order;
  order.reserve(texts.size());
  for (std::string& text : texts) order.push_back(&text);
  std::ranges::stable_sort(order, [](const auto* a, const auto* b) { return *a < *b; });
  Json::Array sorted;
  sorted.reserve(texts.size());
  for (std::string* text : order) sorted.emplace_back(std::move(*text));
  return sorted;
}

Json uses_of(const Analyses& analyses, const std::vector<Position>& values) {
  const Module& module = analyses.module();
  Json::Array uses;
  for (const Position value : values) {
    for (const ValueUse use : analyses.uses(value)) {
      const ShapeIndex index = module.operand(use.user, use.operand).shape.index_of(use.node);
      uses.emplace_back(Json::Object{{"value", position_text(module, value)},
                                     {"instruction", module[use.user].name.str()},
                                     {"computation", module[module.parent(use.user)].name},
                                     {"operand", use.operand},
                                     {"index", Json::Array(index.begin(), index.end())}});
    }
  }
  return uses;
}

Json at(Call& call) {
  const auto [unit, id] = named_instruction(call.file(), call.params());
  const Module& module = unit->module();
  const Position position{id, node_at(module[id].shape, call.params()["index"])};
  const Analyses& analyses = unit->analyses();
  const std::vector<Position> values = analyses.ssa_values(position);
  Json result;
  result.set("values", sorted_texts(module, values));
  result.set("points_to", sorted_texts(module, analyses.points_to(position)));
  result.set("buffer", sorted_texts(module, analyses.buffer(position)));
  if (call.params()["uses"].boolean_or(false)) result.set("uses", uses_of(analyses, values));
  return result;
}

Json dump(Call& call) {
  const Field name = call.params()["kind"];
  const std::optional<FactKind> kind = fact_kind_named(name.string());
  if (!kind) name.refuse("dataflow, ssa, points-to, alias or sharing");
  call.run_on_replica();
  std::string text;
  for (const auto& unit : call.file().units()) {
    call.throw_if_cancelled();
    if (unit != call.file().units().front()) text += kModuleSeparator;
    text += unit->analyses().facts(*kind);
  }
  Json result;
  result.set("text", std::move(text));
  return result;
}

}  // namespace

std::vector<Method> analysis_methods() { return {{"analysis/at", at}, {"analysis/dump", dump}}; }

}  // namespace hlod
