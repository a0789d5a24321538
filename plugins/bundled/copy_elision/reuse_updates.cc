// XLA fuses an update into its readers too. Such a reader keeps the old array alive, and tests for
// each element whether the update covers it. Reading the updated array does neither.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "fusions.h"
#include "hlod/memory.h"
#include "precedence.h"
#include "rewrites.h"

namespace hlod::sdk {
namespace {

constexpr int kMostComparisons = 256;
constexpr size_t kMostNeighbours = 32;

Instruction uncopied(Instruction step) {
  while (step.is(Opcode::kCopy) && step.operand(0).shape() == step.shape()) step = step.operand(0);
  return step;
}

// Tells whether parts of two steps compute the same from the same values.
class Twins {
 public:
  Twins(Instruction first, Instruction second) : first_(first), second_(second) {}

  bool are(Instruction a, Instruction b) {
    const Instruction step_a = step_behind(first_, a), step_b = step_behind(second_, b);
    if (step_a || step_b) return step_a && step_b && uncopied(step_a) == uncopied(step_b);
    if (++comparisons_ > kMostComparisons || a.operand_count() != b.operand_count() ||
        !a.same_operation(b)) {
      return false;
    }
    for (size_t i = 0; i < a.operand_count(); ++i) {
      if (!are(a.operand(i), b.operand(i))) return false;
    }
    return true;
  }

 private:
  Instruction first_, second_;
  int comparisons_ = 0;
};

bool is_pure_fusion(Instruction step) {
  return is_loop_fusion(step) && step.shape().is_array() && !step.shape().is_dynamic() &&
         !step.has_side_effect() && !step.has(Attr::kSharding);
}

// 0 unless it is only sliced.
int64_t bytes_sliced(Instruction part) {
  int64_t bytes = 0;
  for (const Instruction user : part.users()) {
    if (!user.is(Opcode::kSlice) && !user.is(Opcode::kDynamicSlice)) return 0;
    bytes += user.shape().byte_size();
  }
  return bytes;
}

// The part of `reader` that repeats the update of `source`, if much of it is read.
Instruction repeat_in(Instruction reader, Instruction update, Instruction source,
                      int64_t min_bytes) {
  if (!is_pure_fusion(reader) || !is_harmless_to_outline(reader.callee().root())) return {};
  const std::vector<Instruction> operands = reader.operands();
  const auto number = std::ranges::find(operands, source) - operands.begin();
  for (const Instruction part : reader.callee().parameter(number).users()) {
    if (bytes_sliced(part) >= std::max<int64_t>(min_bytes, 1) &&
        Twins(reader, update).are(part, update.callee().root())) {
      return part;
    }
  }
  return {};
}

// Whatever overwrites the updated array is one of the update's users, or waits for them. So the
// reader goes between the update and those.
bool read_after(Instruction update, Instruction reader, Instruction repeat) {
  std::vector<Instruction> followers = update.users();
  for (const Instruction later : update.control_successors()) followers.push_back(later);
  std::erase(followers, reader);
  Precedence precedence;
  const auto can_wait = [&](Instruction later) { return precedence.propose(reader, later); };
  if (followers.empty() || !precedence.propose(update, reader) ||
      !std::ranges::all_of(followers, can_wait)) {
    return false;
  }
  ensure_order(update, reader);
  repeat.replace_uses_with(add_operand(reader, update));
  repeat.remove_if_dead();
  tidy_operands(reader);
  for (const Instruction later : followers) ensure_order(reader, later);
  return true;
}

}  // namespace

void reuse_updates(Context& context) {
  for (const Instruction update : Memory(context.module).steps(Opcode::kFusion)) {
    const Instruction root = operation_of(update);
    if (!root.is(Opcode::kDynamicUpdateSlice) || !is_pure_fusion(update)) continue;
    const Instruction copy = step_behind(update, root.operand(0));
    if (!copy || !copy.is(Opcode::kCopy) || update.is_root()) continue;
    const Instruction source = copy.operand(0);
    if (std::max(source.use_count(), update.use_count()) > kMostNeighbours) continue;
    for (const Instruction reader : source.users()) {
      const Instruction repeat = repeat_in(reader, update, source, context.min_bytes);
      if (!repeat) continue;
      context.pin_order();
      if (read_after(update, reader, repeat)) {
        context.module.remark(kReuseUpdates, reader, "reads the result of " + update.name());
      }
    }
  }
}

}  // namespace hlod::sdk
