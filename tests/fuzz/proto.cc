// Protobufs through the reader, the verifier, their text form, a few passes and the writer.
#include <string>
#include <utility>
#include <vector>

#include "cli/findings.h"
#include "daemon/workspace/diagnostics.h"
#include "daemon/workspace/run_passes.h"
#include "ir/proto/module_writer.h"
#include "ir/syntax/printer.h"
#include "support/error.h"
#include "tests/fuzz/fuzz.h"

namespace hlod::test {
namespace {

FileContent as_proto(std::string bytes) { return {std::move(bytes), ModuleFormat::kProto}; }

void require_same_module(const Module& expected, std::string bytes, const std::string& how) {
  const Unit again(as_proto(std::move(bytes)));
  require(print_module(again.module()) == print_module(expected), "the module changed " + how);
}

void fuzz(std::string bytes) {
  HloFile file(as_proto(std::move(bytes)));
  const std::vector<Diagnostic> diagnostics = diagnostics_of(file);
  render("input", describe(file, diagnostics));
  Unit& unit = *file.units().front();
  if (unit.original_proto().empty()) return;
  try {
    unit.assignment();
  } catch (const Error&) {  // A module may come with a broken one.
  }
  require_same_module(unit.module(), write_module_proto(unit.module(), unit.original_proto()),
                      "when it was written");
  if (has_errors(diagnostics)) return;

  const Pipeline pipeline = parse_pipeline("call-inliner,cse,dce", PassTable::bundled());
  const PassResult result = run_passes(file, pipeline, {.text = true}, ModuleFormat::kProto);
  HloFile changed(as_proto(result.text));
  require(!has_errors(diagnostics_of(changed)), "the passes' protobuf is not valid");
  unit.bind_to_text();
  require_same_module(unit.module(), std::string(unit.original_proto()), "in its text form");
}

}  // namespace
}  // namespace hlod::test

int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  hlod::test::fuzz({data, size});
  return 0;
}
