#include "fusions.h"

#include <algorithm>

#include "hlod/asynchronous.h"
#include "hlod/builder.h"
#include "hlod/tuple_annotations.h"

namespace hlod::sdk {
namespace {

// Aliases, a backend's own kernel and an asynchronous wrapper all rely on the numbering.
bool may_renumber(Instruction fusion) {
  if (fusion.callee().call_count() != 1 || fusion.has(Attr::kOutputToOperandAliasing)) return false;
  return fusion.text(Attr::kKind) != "kCustom" && !is_wrapped_by_async(fusion.parent()) &&
         fusion.allows(Action::kRewrite);
}

// `origins` has an entry for each former output, or none.
void keep_origins(Instruction fusion, const std::vector<std::string>& origins, const Ints& kept) {
  fusion.erase(Attr::kOrigin);
  if (origins.empty()) return;
  std::vector<std::string> left;
  for (const int64_t index : kept) left.push_back(origins[index]);
  set_origin(fusion, left.size() == 1 ? left[0] : join_entries('(', left, ')'));
}

void prune_outputs(Instruction fusion) {
  if (!fusion.shape().is_tuple() || fusion.is_root() || fusion.has(Attr::kSharding)) return;
  const Instruction root = fusion.callee().root();
  if (!root.is(Opcode::kTuple) || root.use_count() > 0 || root.has(Attr::kSharding)) return;
  const std::vector<Instruction> readers = fusion.users();
  Ints read;
  for (const Instruction reader : readers) {
    if (!reader.is(Opcode::kGetTupleElement) || reader.has_control_edges()) return;
    read.push_back(reader.tuple_index());
  }
  std::ranges::sort(read);
  read.erase(std::unique(read.begin(), read.end()), read.end());
  if (read.empty() || read.size() == root.operand_count() || !may_renumber(fusion)) return;
  // Its outputs decide which operands it may overwrite, and which it still waits for.
  const auto gives_order = [&](Instruction operand) { return operand.must_precede(fusion); };
  if (fusion.shares_buffer() || std::ranges::any_of(fusion.operands(), gives_order)) return;

  const std::vector<std::string> origins = element_origins(fusion);
  std::vector<Instruction> outputs;
  for (const int64_t index : read) outputs.push_back(root.operand(index));
  const Instruction new_root = read.size() == 1 ? outputs[0] : Builder(root).tuple(outputs);
  fusion.callee().set_root(new_root);
  fusion.set_shape(new_root.shape());
  keep_origins(fusion, origins, read);
  root.remove_if_dead();
  for (const Instruction reader : readers) {
    if (read.size() == 1) {
      reader.replace_uses_with(fusion);
      reader.remove();
    } else {
      const int64_t index = std::ranges::lower_bound(read, reader.tuple_index()) - read.begin();
      reader.set(Attribute::of_integer(Attr::kIndex, index));
    }
  }
  Module::of(fusion).remark("unused-fusion-output", fusion);
}

void prune_operands(Instruction fusion) {
  const Computation fused = fusion.callee();
  std::vector<Instruction> used, unused, operands;
  for (size_t i = 0; i < fusion.operand_count(); ++i) {
    const Instruction parameter = fused.parameter(static_cast<int64_t>(i));
    if (!parameter) return;
    const bool is_used =
        parameter.use_count() > 0 || parameter.is_root() || parameter.has_control_edges();
    (is_used ? used : unused).push_back(parameter);
    if (is_used) operands.push_back(fusion.operand(i));
  }
  if (unused.empty() || !may_renumber(fusion)) return;
  for (const Instruction parameter : unused) parameter.remove();
  int64_t number = 0;
  for (const Instruction parameter : used) parameter.set_parameter_number(number++);
  fusion.set_operands(operands);
  Module::of(fusion).remark("unused-fusion-operand", fusion);
}

}  // namespace

void prune_fusion(Instruction fusion) {
  prune_outputs(fusion);
  prune_operands(fusion);
}

}  // namespace hlod::sdk
