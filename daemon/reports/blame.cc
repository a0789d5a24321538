#include "daemon/reports/blame.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <utility>

#include "analysis/compare/lineage.h"
#include "daemon/reports/byte_sizes.h"
#include "daemon/reports/diff.h"
#include "daemon/reports/relevant_errors.h"
#include "daemon/reports/subject.h"
#include "daemon/workspace/diagnostics.h"

namespace hlod {
namespace {

const Module& module_in(const std::shared_ptr<HloFile>& file) {
  return file->units().front()->module();
}

Json dump_json(const PassDump& dump) {
  return Json::Object{{"pass", dump.pass.empty() ? Json() : Json(dump.pass)}, {"file", dump.file}};
}

std::string signed_step(int64_t step, Quantity quantity) {
  return step == 0 ? "" : (step > 0 ? "+" : "-") + amount_text(std::abs(step), quantity);
}

}  // namespace

std::optional<Blame> blame(const DumpedModule& module, const std::string& name,
                           const DumpLoader& load) {
  Blame result{.module = module.name, .name = name};
  size_t at = module.dumps.size();
  std::shared_ptr<HloFile> newer;
  InstructionId id;
  while (!id) {
    if (at == 0) return std::nullopt;
    if (newer) result.removal = module.dumps[at];
    newer = load(module.dumps[--at].file);
    if (const auto found = module_in(newer).find_all(name); !found.empty()) id = found.back();
  }
  result.opcode = name_of(module_in(newer)[id].opcode);
  for (; at > 0; --at) {
    std::shared_ptr<HloFile> older = load(module.dumps[at - 1].file);
    Ancestor ancestor = ancestor_of(module_in(older), module_in(newer), id);
    if (!ancestor.id) break;
    if (!ancestor.changes.empty()) {
      result.history.push_back(
          {module.dumps[at], module_in(newer)[id].name.str(), std::move(ancestor.changes)});
    }
    newer = std::move(older);
    id = ancestor.id;
  }
  result.is_original = at == 0;
  result.history.push_back({module.dumps[at], module_in(newer)[id].name.str()});
  std::reverse(result.history.begin(), result.history.end());
  return result;
}

std::optional<std::string> Blame::created_by() const {
  return is_original ? std::nullopt : std::optional(history.front().dump.pass);
}

Json Blame::json() const {
  Json::Array events;
  for (const Event& event : history) {
    Json& json = events.emplace_back(dump_json(event.dump));
    json.set("name", event.name).set("changes", changes_json(event.changes));
  }
  Json json = Json::Object{{"module", module}, {"name", name}, {"opcode", opcode}};
  json.set("created_by", created_by() ? Json(*created_by()) : Json());
  if (removal) json.set("removed_by", removal->pass);
  json.set("history", std::move(events));
  return json;
}

Listing Blame::listing() const {
  Section section{
      absl::StrCat(name, " in ", module,
                   is_original ? " was there from the start" : " was created by " + *created_by())};
  for (const Event& event : history) {
    const bool is_first = section.rows.empty();
    Section::Row& row = section.rows.emplace_back();
    row.figure = !is_first ? "changed" : is_original ? "given" : "created";
    row.text = is_first && is_original ? "as " + event.name
                                       : absl::StrCat("by ", event.dump.pass, ", as ", event.name);
    for (const Change& change : event.changes) row.notes.push_back(change_text(change));
    row.notes.push_back(event.dump.file);
  }
  if (removal) section.rows.push_back({"gone", "after " + removal->pass, {removal->file}});
  return {section};
}

PassTrend::PassTrend(const DumpedModule& dumped, const DumpLoader& load) : module(dumped.name) {
  for (const PassDump& dump : dumped.dumps) {
    const std::shared_ptr<HloFile> file = load(dump.file);
    const Module& hlo = module_in(file);
    Step& step = steps.emplace_back(Step{dump, static_cast<int64_t>(hlo.instruction_count())});
    for (const ComputationId computation : hlo.computations()) {
      for (const InstructionId id : hlo.instructions(computation)) {
        if (hlo[id].opcode != Opcode::kCopy) continue;
        ++step.copies;
        step.copy_bytes = add_bytes(step.copy_bytes, hlo[id].shape.byte_size());
      }
    }
    Unit& unit = *file->units().front();
    if (has_errors(diagnostics_for_reports(unit, {}))) continue;
    step.temporary_bytes = profile_of(Subject(unit).plan().plan).temporary_bytes;
  }
}

Json PassTrend::json() const {
  Json::Array passes;
  for (const Step& step : steps) {
    Json& json = passes.emplace_back(dump_json(step.dump));
    json.set("instructions", step.instructions).set("copies", step.copies);
    json.set("copy_bytes", step.copy_bytes);
    if (step.temporary_bytes) json.set("temporary_bytes", *step.temporary_bytes);
  }
  return Json::Object{{"module", module}, {"passes", passes}};
}

Section PassTrend::section() const {
  const auto columns = [](const std::string& copies, const std::string& more_copies,
                          const std::string& bytes, const std::string& more_bytes,
                          const std::string& pass) {
    return absl::StrFormat("%6s %-6s %12s %-12s %s", copies, more_copies, bytes, more_bytes, pass);
  };
  Section section{module, {{"instructions", columns("copies", "", "temporaries", "", "after")}}};
  const Step* last = nullptr;
  for (const Step& step : steps) {
    const Step& old = last ? *last : step;
    const int64_t bytes = step.temporary_bytes.value_or(0);
    const int64_t more_bytes =
        step.temporary_bytes ? bytes - old.temporary_bytes.value_or(bytes) : 0;
    if (last && step.instructions == old.instructions && step.copies == old.copies &&
        more_bytes == 0) {
      continue;
    }
    section.rows.push_back(
        {absl::StrCat(step.instructions),
         columns(absl::StrCat(step.copies), signed_step(step.copies - old.copies, Quantity::kCount),
                 step.temporary_bytes ? size_text(bytes) : "?",
                 signed_step(more_bytes, Quantity::kBytes),
                 last ? step.dump.pass : "(the start)")});
    last = &step;
  }
  return section;
}

}  // namespace hlod
