#include "daemon/reports/view/view.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <utility>

#include "daemon/reports/relevant_errors.h"
#include "daemon/reports/report.h"
#include "daemon/workspace/diagnostics.h"
#include "support/text_hash.h"
#include "support/unicode.h"

namespace hlod {
namespace {

constexpr char kViewTemplate[] =
#include "reports/view/view.html.inc"
    ;
constexpr char kViewStyle[] =
#include "reports/view/view.css.inc"
    ;
constexpr char kViewScript[] =
#include "reports/view/charts.js.inc"
#include "reports/view/elements.js.inc"
#include "reports/view/neighbourhood.js.inc"
#include "reports/view/tables.js.inc"
#include "reports/view/view.js.inc"
    ;

constexpr size_t kCurveColumns = 1000, kLongestShownText = 200;

// Shapes, opcodes and origins repeat, so instructions refer to them by number.
class Strings {
 public:
  size_t operator[](const std::string& text) {
    const auto [found, is_new] = numbers_.try_emplace(text, all_.size());
    if (is_new) all_.push_back(clipped(text, kLongestShownText));
    return found->second;
  }
  const std::vector<std::string>& all() const { return all_; }

 private:
  TextMap<std::string, size_t> numbers_;
  std::vector<std::string> all_;
};

// neighbourhood.js names the columns. Returns each instruction's row.
std::vector<size_t> add_graph(Subject& subject, Json& data) {
  const Module& module = subject.module();
  std::vector<size_t> rows(module.instruction_capacity());
  Strings strings;
  Json::Array instructions;
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      const Instruction& instruction = module[id];
      const Site site = subject.site_of(id);
      Json::Array operands, roots;
      for (const InstructionId operand : instruction.operands)
        operands.emplace_back(rows[operand.index]);
      for (const ComputationId callee : instruction.callees)
        roots.emplace_back(rows[module[callee].root.index]);
      const std::string place =
          site.source ? absl::StrCat(site.source->file, ":", site.source->line) : "";
      rows[id.index] = instructions.size();
      instructions.emplace_back(Json::Array{
          site.name, strings[site.computation], strings[opcode_text(module, id)],
          strings[instruction.shape.text()], site.line, strings[site.op_name], strings[place],
          strings[subject.source_text(site.source)], std::move(operands), std::move(roots)});
    }
  }
  data.set("strings", strings.all()).set("instructions", std::move(instructions));
  return rows;
}

// Each column has the highest of its steps, so that no spike is lost.
Json curve_of(const MemoryPlan& plan, const MemoryProfile& profile,
              const std::vector<size_t>& rows) {
  const std::vector<int64_t>& live = profile.live_bytes;
  const size_t steps = std::min(plan.steps.size(), live.size()),
               columns = std::min(steps, kCurveColumns);
  Json::Array curve;
  for (size_t column = 0; column < columns; ++column) {
    const auto highest = std::max_element(live.begin() + column * steps / columns,
                                          live.begin() + (column + 1) * steps / columns);
    const size_t step = highest - live.begin();
    curve.emplace_back(Json::Array{*highest, step, rows[plan.steps[step].index]});
  }
  return curve;
}

Json reports_on(Subject& subject, ReportOptions options) {
  options.by = "scope";
  options.lists_buffers = false;
  Json::Array reports;
  for (const ReportKind& kind : all_reports()) {
    if (has_errors(diagnostics_for_reports(subject.unit(), kind.depends_on))) {
      reports.emplace_back(Json::Object{
          {"report", kind.name}, {"warning", "the module has errors that this report depends on"}});
    } else {
      reports.push_back(kind.make(kind, subject, options)->json());
    }
  }
  return reports;
}

}  // namespace

void ViewPage::add(const std::string& file, Subject& subject, const ReportOptions& options) {
  const MemoryPlan& plan = subject.plan().plan;
  const MemoryProfile profile = profile_of(plan);
  Json data;
  data.set("reports", reports_on(subject, options));
  const std::vector<size_t> rows = add_graph(subject, data);
  data.set("curve", curve_of(plan, profile, rows));
  const size_t instructions = subject.module().instruction_count();
  entries_.push_back({instructions,
                      Json::Object{{"file", file},
                                   {"name", subject.module().header().name},
                                   {"instructions", instructions},
                                   {"peak_bytes", profile.peak_bytes}},
                      json_for_script(data)});
}

void ViewPage::add_broken(const std::string& file, const std::string& reason) {
  entries_.push_back({0, Json::Object{{"file", file}, {"error", reason}}, "null"});
}

std::string ViewPage::html() const {
  std::vector<const Entry*> by_size;
  for (const Entry& entry : entries_) by_size.push_back(&entry);
  std::stable_sort(by_size.begin(), by_size.end(), [](const Entry* a, const Entry* b) {
    return a->instructions > b->instructions;
  });
  Json::Array summaries;
  std::string scripts;
  const auto add_script = [&](const char* role, const std::string& json) {
    absl::StrAppend(&scripts, R"(<script type="application/json" class=")", role, "\">", json,
                    "</script>\n");
  };
  for (const Entry* entry : by_size) {
    summaries.push_back(entry->summary);
    add_script("module", entry->data);
  }
  add_script("index", json_for_script(Json::Object{{"title", title_}, {"modules", summaries}}));
  return absl::StrReplaceAll(
      kViewTemplate, {{"@STYLE@", kViewStyle}, {"@DATA@", scripts}, {"@SCRIPT@", kViewScript}});
}

}  // namespace hlod
