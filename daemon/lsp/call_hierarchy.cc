// Which computations call which.
#include <map>

#include "analysis/flow/call_graph.h"
#include "daemon/lsp/features.h"
#include "daemon/lsp/mentions.h"
#include "daemon/lsp/view.h"
#include "daemon/lsp/wording.h"

namespace hlod {
namespace {

constexpr int kFunctionKind = 12;

// Null if the computation has no header or no name.
Json item_of(const View& view, ComputationId id) {
  const std::optional<Span> extent = view.document().span_of(id);
  if (!extent || view.module()[id].name.empty()) return nullptr;
  return Json::Object{
      {"name", view.module()[id].name},
      {"kind", kFunctionKind},
      {"detail", counted(view.module().size(id), "instruction")},
      {"uri", view.uri()},
      {"range", view.range(*extent)},
      {"selectionRange", view.range(definition_of(view.document(), {.computation = id}))}};
}

// The one that is named there, or else the one around it.
ComputationId computation_at(const Caret& caret) {
  const std::optional<Mention> mention = mention_at(caret.document(), caret.offset);
  if (mention && mention->symbol.computation) return mention->symbol.computation;
  const std::optional<LocatedStatement> statement = caret.document().statement_at(caret.offset);
  return statement ? statement->computation : ComputationId{};
}

Json prepare(Call& call) {
  const Caret caret = caret_of(call);
  const ComputationId id = computation_at(caret);
  const Json item = id ? item_of(caret, id) : nullptr;
  return item.is_null() ? Json() : Json(Json::Array{item});
}

// A place where one computation names another. `other` is the one that was not asked about.
struct CallSite {
  ComputationId other;
  Span span;
};

std::vector<CallSite> sites_that_call(Call& call, const View& view, ComputationId id) {
  std::vector<CallSite> sites;
  for (const Mention& mention : mentions_of(call, view.document(), {.computation = id})) {
    if (!mention.declares) sites.push_back({mention.within, mention.span});
  }
  return sites;
}

std::vector<CallSite> sites_within(Call& call, const View& view, ComputationId id) {
  if (view.module().size(id) > kManyMentions) call.run_in_background();
  std::vector<size_t> offsets;
  // A copy, since other requests run at the checkpoints.
  const auto& callers = view.unit().analyses().call_graph().call_sites(id);
  for (const InstructionId site : std::vector<InstructionId>(callers.begin(), callers.end())) {
    call.checkpoint();
    offsets.push_back(definition_of(view.document(), {site}).begin);
  }
  std::vector<CallSite> sites;
  for_each_statement(view.document(), std::move(offsets), [&](const LocatedStatement& statement) {
    call.checkpoint();
    for (const Mention& mention : mentions_in(view.document(), statement)) {
      if (mention.symbol.computation) sites.push_back({mention.symbol.computation, mention.span});
    }
  });
  return sites;
}

Json calls(Call& call, std::string_view key, decltype(sites_within) find_sites) {
  const Field item = call.params()["item"];
  const Caret caret = caret_at(call.document(), call.client(), item["selectionRange"]["start"]);
  const ComputationId id = caret.module().find_computation(item["name"].string());
  if (!id) return nullptr;
  std::map<std::pair<uint64_t, ComputationId>, Json::Array> ranges;
  for (const auto& [other, span] : find_sites(call, caret, id)) {
    call.checkpoint();
    ranges[{caret.module().order(other), other}].push_back(caret.range(span));
  }
  Json::Array list;
  for (auto& [place, from] : ranges) {
    call.checkpoint();
    Json other = item_of(caret, place.second);
    if (other.is_null()) continue;
    list.emplace_back().set(key, std::move(other)).set("fromRanges", std::move(from));
  }
  return list;
}

Json incoming(Call& call) { return calls(call, "from", sites_that_call); }
Json outgoing(Call& call) { return calls(call, "to", sites_within); }

}  // namespace

Feature call_hierarchy_feature() {
  return {{{"textDocument/prepareCallHierarchy", prepare},
           {"callHierarchy/incomingCalls", incoming},
           {"callHierarchy/outgoingCalls", outgoing}},
          {{"callHierarchyProvider", true}}};
}

}  // namespace hlod
