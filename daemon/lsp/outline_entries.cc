#include "daemon/lsp/outline_entries.h"

#include <utility>

#include "daemon/lsp/wording.h"

namespace hlod {

const OutlineEntries::Entry& OutlineEntries::of(Symbol symbol, Span extent) {
  const Module& module = document_.module();
  const auto [instruction, computation] = symbol;
  Entry& entry = instruction ? instructions_[instruction.index] : computations_[computation.index];
  std::string name = name_of(module, symbol);
  const size_t at = extent.begin + entry.name_offset;
  const bool has_same_detail = instruction ? entry.shape == module[instruction].shape
                                           : entry.instruction_count == module.size(computation);
  if (has_same_detail && entry.name == name && at + name.size() <= extent.end &&
      document_.text({at, at + name.size()}) == name) {
    return entry;
  }
  ++work_;
  entry = {.name = std::move(name),
           .name_offset = definition_of(document_, symbol).begin - extent.begin};
  if (instruction) {
    entry.shape = module[instruction].shape;
    entry.detail = shape_summary(entry.shape);
  } else {
    entry.instruction_count = module.size(computation);
    entry.detail = counted(entry.instruction_count, "instruction");
  }
  return entry;
}

}  // namespace hlod
