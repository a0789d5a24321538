#include "daemon/workspace/module_output.h"

#include <absl/strings/str_cat.h>

#include <utility>

#include "ir/document/document.h"
#include "ir/proto/module_writer.h"
#include "ir/syntax/printer.h"
#include "support/error.h"

namespace hlod {
namespace {

std::string encode_inner_module(std::string text) {
  const Document document(std::move(text));
  for (const Diagnostic& diagnostic : document.diagnostics()) {
    if (diagnostic.severity != Severity::kError) continue;
    throw Error("a module in origin_recovery_table does not parse: " + diagnostic.message);
  }
  return write_module_proto(document.module(), {}, encode_inner_module);
}

}  // namespace

void check_output_format(const HloFile& file, ModuleFormat format) {
  if (format == ModuleFormat::kText || file.units().size() == 1) return;
  throw Error(absl::StrCat("a protobuf holds one module, but this file has ", file.units().size()));
}

std::string serialized(const Unit& unit, ModuleFormat format, bool is_changed) {
  if (format == ModuleFormat::kText) return print_module(unit.module());
  const std::string_view original = unit.original_proto();
  if (!original.empty() && !is_changed && !unit.is_edited()) return std::string(original);
  return write_module_proto(unit.module(), original, encode_inner_module);
}

}  // namespace hlod
