// pass/run, pass/list, plugin/load and plugin/unload.
#include "daemon/methods/methods.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <optional>

#include "daemon/methods/hosting.h"
#include "daemon/methods/positions.h"
#include "daemon/workspace/run_passes.h"
#include "plugins/host/service.h"
#include "plugins/host/stage.h"
#include "support/error.h"
#include "support/io/paths.h"

namespace hlod {
namespace {

PluginService& plugins(Call& call) { return call.services().get<PluginService>(); }

template <typename Items, typename Convert>
Json::Array array_of(const Items& items, Convert convert) {
  Json::Array array;
  array.reserve(items.size());
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json pass_json(const PassRef& pass) {
  const auto option = [](const OptionInfo& o) {
    return Json::Object{{"name", o.name},
                        {"type", name_of(o.type)},
                        {"default", o.default_value},
                        {"description", o.description}};
  };
  const auto rule = [](const RuleInfo& r) {
    return Json::Object{{"name", r.name}, {"description", r.description}};
  };
  Json json = Json::Object{{"name", pass.info->name},
                           {"description", pass.info->description},
                           {"library", pass.plugin->path},
                           {"bundled", pass.plugin->is_bundled()},
                           {"pure", pass.plugin->is_bundled() || pass.info->is_pure},
                           {"options", array_of(pass.info->options, option)},
                           {"rules", array_of(pass.info->rules, rule)}};
  if (!pass.info->alias.empty()) json.set("alias", pass.info->alias);
  return json;
}

Json result_json(const PassResult& result, const Positions& positions) {
  const auto remark = [&](const LocatedRemark& r) {
    Json json = Json::Object{{"pass", r.pass},
                             {"rule", r.rule},
                             {"applied", r.applied},
                             {"computation", r.computation},
                             {"instruction", r.instruction},
                             {"message", r.message}};
    if (r.span) json.set("range", positions.range(*r.span));
    return json;
  };
  const auto run = [](const PassReport& report) {
    Json json = Json::Object{
        {"pass", report.pass}, {"changed", report.changed}, {"seconds", report.seconds}};
    if (!report.log.empty()) json.set("log", report.log);
    if (!report.verdict.empty()) json.set("validation", report.verdict);
    return json;
  };
  Json json = Json::Object{{"changed", result.changed}};
  json.set("edits", positions.edits(result.edits));
  json.set("remarks", array_of(result.remarks, remark));
  json.set("runs", array_of(result.reports, run));
  return json;
}

Pipeline pipeline_from(Field passes, const PassTable& table) {
  const bool is_list = passes.json().get_if<Json::Array>() != nullptr;
  try {
    return parse_pipeline(is_list ? absl::StrJoin(passes.strings(), ",") : passes.string(), table);
  } catch (const Error& error) {
    throw RpcError(ErrorCode::kInvalidParams, error.what());
  }
}

std::optional<double> tolerance_from(Field field) {
  if (!field) return std::nullopt;
  const auto* real = field.json().get_if<double>();
  const auto* whole = field.json().get_if<int64_t>();
  if (real && *real >= 0 && *real < 1) return *real;
  if (whole && *whole == 0) return 0;
  field.refuse("a number from 0 to below 1");
}

std::optional<Stage> requested_stage(Field stage) {
  if (!stage) return std::nullopt;
  if (std::ranges::count(kStageNames, stage.string()) == 0) stage.refuse("auto, early or late");
  return stage_named(stage.string());
}

PassResult run_for(Call& call, const Pipeline& pipeline, bool apply) {
  try {
    return run_passes(call.file(), pipeline,
                      {.edits = true,
                       .remarks = true,
                       .validate = call.params()["validate"].boolean_or(false),
                       .allow_unchecked = call.params()["allowUnchecked"].boolean_or(false),
                       .tolerance = tolerance_from(call.params()["tolerance"]),
                       .will_apply = apply,
                       .limits = plugins(call).limits(),
                       .cancelled = &call.cancelled(),
                       .stage = requested_stage(call.params()["stage"])});
  } catch (const Error&) {
    call.throw_if_cancelled();
    throw;
  }
}

Json run(Call& call) {
  const Pipeline pipeline = pipeline_from(call.params()["passes"], plugins(call).passes());
  if (!call.params()["allowStale"].boolean_or(false)) plugins(call).require_current(pipeline);
  const bool apply = call.params()["apply"].boolean_or(false);
  OpenDocument& document = call.document();
  if (apply && document.owner() == OpenDocument::kEditor) {
    throw RpcError(ErrorCode::kInvalidParams,
                   "only its editor changes this document: leave out 'apply' and apply the edits");
  }
  const PassResult result = run_for(call, pipeline, apply);
  Json reply = result_json(result, Positions(document.file(), call.client().encoding()));
  if (apply) {
    if (!result.edits.empty()) document.apply(result.edits);
    note_applied(result);
  }
  reply.set("version", document.version());
  return reply;
}

Json list(Call& call) {
  return Json::Object{{"passes", array_of(plugins(call).passes().passes(), pass_json)}};
}

std::string path_from(Call& call) { return absolute_path(call.params()["path"].string()); }

Json load(Call& call) {
  return Json::Object{{"plugins", array_of(plugins(call).load(path_from(call)), event_json)}};
}

Json unload(Call& call) {
  plugins(call).unload(path_from(call));
  return nullptr;
}

}  // namespace

std::vector<Method> pass_methods() {
  return {{"pass/run", run, Method::kDocument},
          {"pass/list", list, Method::kConcurrent},
          {"plugin/load", load, Method::kImmediate},
          {"plugin/unload", unload, Method::kImmediate}};
}

}  // namespace hlod
