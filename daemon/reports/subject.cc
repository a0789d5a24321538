#include "daemon/reports/subject.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <iterator>
#include <utility>

#include "support/unicode.h"

namespace hlod {
namespace {

constexpr size_t kLongestSourceLine = 160;

std::string name_and_line(const std::string& name, size_t line) {
  return absl::StrCat(name, " (line ", line, ")");
}

}  // namespace

Json source_json(const SourceFrame& source) {
  return Json::Object{{"file", source.file}, {"line", source.line}, {"function", source.function}};
}

std::string opcode_text(const Module& module, InstructionId id) {
  const Instruction& instruction = module[id];
  return std::string(instruction.opcode == Opcode::kOpaque
                         ? instruction.attributes.text(Attr::kOpaqueOpcode)
                         : name_of(instruction.opcode));
}

Json Site::json() const {
  Json json = Json::Object{{"name", name}, {"computation", computation}, {"line", line}};
  if (!op_name.empty()) json.set("op_name", op_name);
  if (source) json.set("source", source_json(*source));
  return json;
}

std::string Site::text() const { return name_and_line(name, line); }

std::string Site::origin() const {
  if (!source) return op_name;
  return absl::StrCat(op_name, op_name.empty() ? "" : "  ", source->file, ":", source->line);
}

Subject::Subject(Unit& unit, Files files) : unit_(unit), files_(std::move(files)) {}

const ChosenPlan& Subject::plan(Packing packing) {
  if (!plan_) {
    std::optional<AssignmentText> assignment = files_.assignment;
    if (!assignment && files_.path) assignment = assignment_beside(*files_.path, files_.read);
    plan_.emplace(choose_plan(unit_, assignment));
  }
  if (packing == Packing::kNeeded && !plan_->plan.is_packed) {
    estimate_of(unit_).packed_plan(unit_.analyses());
  }
  return *plan_;
}

const MemoryPeak& Subject::peak() {
  const ChosenPlan& chosen = plan(Packing::kNotNeeded);
  if (!chosen.xla) return estimate_of(unit_).peak(unit_.analyses());
  if (!xla_peak_) xla_peak_ = peak_of(chosen.plan);
  return *xla_peak_;
}

Attribution& Subject::attribution() {
  if (!attribution_) attribution_.emplace(module());
  return *attribution_;
}

size_t Subject::line_of(InstructionId id) const {
  const Document& document = unit_.document();
  return unit_.first_line() + document.position_of(document.locate(Anchor{id}).begin).line + 1;
}

std::string Subject::mention(InstructionId id) const {
  return name_and_line(module()[id].name.str(), line_of(id));
}

Site Subject::site_of(InstructionId id) {
  return {.name = module()[id].name.str(),
          .computation = module()[module().parent(id)].name,
          .line = line_of(id),
          .op_name = attribution().op_name_of(id),
          .source = attribution().source_of(id)};
}

std::string Subject::source_text(const std::optional<SourceFrame>& source) {
  // A module from someone else must not be able to quote any file of ours into its report.
  if (!source || !files_.read || !source->file.ends_with(".py") ||
      source->file.find('\0') != std::string::npos) {
    return "";
  }
  const auto [file, is_new] = source_lines_.try_emplace(source->file);
  std::vector<std::string>& lines = file->second;
  if (is_new) lines = absl::StrSplit(files_.read(source->file).value_or(""), '\n');
  if (source->line < 1 || source->line > std::ssize(lines)) return "";
  std::string line = lines[source->line - 1];
  absl::StripAsciiWhitespace(&line);
  return clipped(line, kLongestSourceLine);
}

std::vector<std::string> Subject::notes_on(const Site& site) {
  return {site.origin(), source_text(site.source)};
}

}  // namespace hlod
