#include "ir/proto/text_form.h"

#include <utility>

#include "ir/core/module.h"
#include "ir/core/quoting.h"
#include "ir/proto/module_reader.h"
#include "ir/syntax/instruction_printer.h"
#include "ir/syntax/printer.h"

namespace hlod {
namespace {

constexpr int64_t kMostPrintedElements = 1024;

void elide_if_large(Module& module, InstructionId id) {
  if (!module[id].literal || module[id].shape.element_count() <= kMostPrintedElements) return;
  Instruction constant = module[id];
  constant.literal = Shared(Literal::elided(constant.shape));
  module.update(id, std::move(constant));
}

}  // namespace

std::string text_form_of_proto(std::string_view module_proto) {
  Module module;
  read_module_proto(module_proto, module);
  std::string text =
      print_module_header(module) + "\n\n" + print_stack_frames(module.stack_frames());
  InstructionPrinter printer(text, module, /*percent=*/true);
  for (const ComputationId id : module.computations()) {
    if (id == module.entry()) text += "ENTRY ";
    printer.computation_header(id);
    for (const InstructionId instruction : module.instructions(id)) {
      elide_if_large(module, instruction);
      text += module.is_root(instruction) ? "\n  ROOT " : "\n  ";
      printer.instruction(instruction);
    }
    const std::string& thread = module[id].execution_thread;
    text += thread.empty() ? "\n}\n\n" : "\n}, execution_thread=" + quote(thread) + "\n\n";
  }
  return text;
}

}  // namespace hlod
