// HLO text through the parser, the verifier, the analyses, the printer, the memory plan, the
// evaluator and every bundled pass.
#include "cli/findings.h"
#include "daemon/reports/report.h"
#include "daemon/workspace/diagnostics.h"
#include "daemon/workspace/run_passes.h"
#include "ir/eval/evaluator.h"
#include "ir/eval/sample_values.h"
#include "ir/syntax/printer.h"
#include "tests/fuzz/fuzz.h"

namespace hlod::test {
namespace {

void require_valid(HloFile& file, const std::string& what) {
  const std::vector<Diagnostic> diagnostics = diagnostics_of(file);
  require(!has_errors(diagnostics), render(what, describe(file, diagnostics)));
}

void make_reports(Unit& unit) {
  Subject subject(unit);
  for (const ReportKind& kind : all_reports()) {
    const auto report = kind.make(kind, subject, {});
    report->json();
    report->text();
  }
}

void run_if_small(Unit& unit) {
  const EvaluationLimits kSmall{.steps = 20'000, .bytes = 1 << 14};
  const Module& module = unit.module();
  Random random(0);
  std::vector<Literal> arguments;
  for (const InstructionId id : module.parameters(module.entry())) {
    if (value_bytes(module[id].shape) > kSmall.bytes) return;
    arguments.push_back(sample_value(module[id].shape, Sampling::kMixed, random));
  }
  evaluate(module, module.entry(), arguments, kSmall);
}

void fuzz(std::string text) {
  HloFile file(std::move(text));
  render("input", describe(file, diagnostics_of(file, {.layout_sensitive = true})));
  for (const auto& unit : file.units()) {
    for (const FactKind kind : {FactKind::kDataflow, FactKind::kSsa, FactKind::kPointsTo,
                                FactKind::kAlias, FactKind::kSharing}) {
      unit->analyses().facts(kind);
    }
  }
  if (has_errors(diagnostics_of(file))) return;

  HloFile printed(print_module(file.units().front()->module()));
  require_valid(printed, "printed");
  for (const auto use : {make_reports, run_if_small}) {
    try {
      use(*file.units().front());
    } catch (const Error&) {  // Both may refuse a valid module.
    }
  }
  for (const PassRef& pass : PassTable::bundled().passes()) {
    std::string step = pass.info->name;
    if (step == "constant_folding") {
      // The steps that it may spend on an endless loop or a large array take minutes here.
      if (file.text().find("while") != std::string::npos) continue;
      step += "{max-bytes=256}";
    }
    const Pipeline pipeline = parse_pipeline(step, PassTable::bundled());
    file.apply(run_passes(file, pipeline, {.edits = true, .remarks = true}).edits);
    require_valid(file, "after " + pass.info->name);
  }
}

}  // namespace
}  // namespace hlod::test

int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  hlod::test::fuzz({data, size});
  return 0;
}
