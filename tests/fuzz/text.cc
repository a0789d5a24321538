// HLO text through the parser, the verifier, the analyses, the printer and every bundled pass.
#include "daemon/cli/findings.h"
#include "daemon/plugins/run_passes.h"
#include "daemon/workspace/diagnostics.h"
#include "ir/text/printer.h"
#include "tests/fuzz/fuzz.h"

namespace hlod::test {
namespace {

void require_valid(HloFile& file, const std::string& what) {
  const std::vector<Diagnostic> diagnostics = diagnostics_of(file);
  require(!has_errors(diagnostics), render(what, describe(file, diagnostics)));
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
  for (const PassRef& pass : PassTable::bundled().passes()) {
    const Pipeline pipeline = parse_pipeline(pass.info->name, PassTable::bundled());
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
