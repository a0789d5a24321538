// pass/run, pass/transform, pass/list, plugin/load and plugin/unload.
#include "daemon/methods/methods.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <optional>

#include "daemon/methods/hosting.h"
#include "daemon/methods/positions.h"
#include "daemon/methods/proto_json.h"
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

Json run_json(const PassReport& report) {
  Json json =
      Json::Object{{"pass", report.pass}, {"changed", report.changed}, {"seconds", report.seconds}};
  if (!report.log.empty()) json.set("log", report.log);
  if (!report.verdict.empty()) json.set("validation", report.verdict);
  return json;
}

// With the module, if it was asked for as a protobuf and has changed.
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
  Json json = Json::Object{{"changed", result.changed}};
  if (result.changed && !result.text.empty()) json.set("proto", proto_json(result.text));
  json.set("remarks", array_of(result.remarks, remark));
  json.set("runs", array_of(result.reports, run_json));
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

Pipeline requested_pipeline(Call& call) {
  Pipeline pipeline = pipeline_from(call.params()["passes"], plugins(call).passes());
  if (!call.params()["allowStale"].boolean_or(false)) plugins(call).require_current(pipeline);
  return pipeline;
}

bool wants_proto(Field format) {
  if (format && format.string() != "text" && format.string() != "proto")
    format.refuse("text or proto");
  return format && format.string() == "proto";
}

// `settings` says what to work out, and the request says the rest.
PassResult run_for(Call& call, HloFile& file, const Pipeline& pipeline, PassSettings settings) {
  settings.validate = call.params()["validate"].boolean_or(false);
  settings.allow_unchecked = call.params()["allowUnchecked"].boolean_or(false);
  settings.tolerance = tolerance_from(call.params()["tolerance"]);
  settings.limits = plugins(call).limits();
  settings.cancelled = &call.cancelled();
  settings.stage = requested_stage(call.params()["stage"]);
  try {
    return run_passes(file, pipeline, settings,
                      settings.text ? ModuleFormat::kProto : ModuleFormat::kText);
  } catch (const Error&) {
    call.throw_if_cancelled();
    throw;
  }
}

// For a hook inside XLA: nothing is opened, and no text is made.
Json transform(Call& call) {
  const Pipeline pipeline = requested_pipeline(call);
  HloFile file(proto_in(call.params()["proto"]));
  return result_json(run_for(call, file, pipeline, {.text = true, .remarks = true}),
                     Positions(file, call.client().encoding()));
}

Json run(Call& call) {
  const Pipeline pipeline = requested_pipeline(call);
  const bool apply = call.params()["apply"].boolean_or(false);
  OpenDocument& document = call.document();
  if (apply && document.owner() == OpenDocument::kEditor) {
    throw RpcError(ErrorCode::kInvalidParams,
                   "only its editor changes this document: leave out 'apply' and apply the edits");
  }
  const PassResult result = run_for(call, document.file(), pipeline,
                                    {.edits = true,
                                     .text = wants_proto(call.params()["to"]),
                                     .remarks = true,
                                     .will_apply = apply});
  const Positions positions(document.file(), call.client().encoding());
  Json reply = result_json(result, positions);
  reply.set("edits", positions.edits(result.edits));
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
          {"pass/transform", transform, Method::kConcurrent},
          {"pass/list", list, Method::kConcurrent},
          {"plugin/load", load, Method::kImmediate},
          {"plugin/unload", unload, Method::kImmediate}};
}

}  // namespace hlod
