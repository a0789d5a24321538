// Adds the copies that loops, branches, in-place updates and outputs need, and removes the rest.

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "hlod/asynchronous.h"
#include "hlod/hlod.h"
#include "hlod/memory.h"
#include "hlod/safety.h"

namespace hlod::sdk {
namespace {

// New copies can change the order of an unscheduled module, and so call for others.
constexpr int kMostRounds = 8;

using Wanted = std::map<int64_t, Copy>;  // By node.

// `value` with the wanted arrays copied. `first` is the node of `value` within the whole.
Instruction with_copies(const Builder& builder, Instruction value, const Wanted& wanted,
                        int64_t first = 0) {
  const Shape shape = value.shape();
  const auto next = wanted.lower_bound(first);
  if (next == wanted.end() || next->first >= first + shape.node_count()) return value;
  if (!shape.is_tuple()) {
    const Instruction copy = builder.shaped(next->second.shape).copy(value);
    Module::of(copy).remark("add-copy", copy, next->second.explanation);
    return copy;
  }
  std::vector<Instruction> elements;
  ++first;
  for (int64_t i = 0; i < shape.tuple_size(); first += shape.element(i++).node_count()) {
    const Instruction element =
        value.is(Opcode::kTuple) ? value.operand(i) : builder.get_tuple_element(value, i);
    elements.push_back(with_copies(builder, element, wanted, first));
  }
  return builder.tuple(elements);
}

void copy_parameter(Instruction parameter, const Wanted& wanted) {
  const std::vector<Use> uses = parameter.uses();
  const Instruction copied = with_copies(Builder::after(parameter), parameter, wanted);
  if (parameter.is_root()) parameter.parent().set_root(copied);
  for (const Use use : uses) {
    if (use.user.is(Opcode::kGetTupleElement) && !use.user.has_control_edges()) {
      use.user.replace_uses_with(copied.operand(use.user.tuple_index()));
      use.user.remove();
    } else {
      use.user.set_operand(use.operand, copied);
    }
  }
  copied.remove_if_dead();
}

// A copy does not help a fusion that reads and updates through one parameter. This gives the update
// a parameter of its own, and returns whether there was anything to separate.
bool separate_update(Instruction fusion, int64_t operand) {
  const Computation fused = fusion.callee();
  const Instruction parameter = fused.parameter(operand);
  if (fused.call_count() != 1 || fusion.has(Attr::kOutputToOperandAliasing)) return false;
  const Analyses analyses(Module::of(fusion));
  for (const Instruction update : fused.instructions()) {
    const std::vector<InPlacePair> pairs = analyses.in_place_pairs(update);
    if (pairs.empty() || pairs[0].operand != 0) continue;
    const Instruction target = update.operand(0);
    const Instruction source = target.is(Opcode::kBitcast) ? target.operand(0) : target;
    if (source != parameter || (target.use_count() == 1 && source.use_count() == 1)) continue;
    std::vector<Instruction> operands = fusion.operands();
    const Builder builder(update);
    const Instruction own = builder.parameter(std::ssize(operands), parameter.shape());
    update.set_operand(0, target == source ? own : builder.clone(target, {own}));
    target.remove_if_dead();
    operands.push_back(operands[operand]);
    fusion.set_operands(operands);
    return true;
  }
  return false;
}

void add_copies(const Wanted& wanted) {
  const Copy& any = wanted.begin()->second;
  const Instruction at = any.instruction;
  if (any.site == Copy::kParameter) return copy_parameter(at, wanted);
  if (any.site == Copy::kRoot) {
    const Instruction root = at.parent().root();
    at.parent().set_root(with_copies(Builder::after(root), root, wanted));
    root.remove_if_dead();
    return;
  }
  const Instruction value = at.operand(any.operand);
  if (any.reason == "read-during-update" && at.is(Opcode::kFusion)) {
    if (separate_update(at, any.operand)) return;
    if (value.is(Opcode::kCopy) && value.use_count() == 1) return;
  }
  at.set_operand(any.operand, with_copies(Builder(at), value, wanted));
  value.remove_if_dead();
}

// A pipelined loop carries an operation in flight as an inner tuple, which may not be taken apart.
class InFlight {
 public:
  explicit InFlight(Module module) {
    for (const Computation computation : module.computations()) {
      for (const Instruction instruction : computation.instructions()) {
        if (is_in_flight(instruction.opcode())) shapes_.insert(instruction.shape().handle());
      }
    }
  }

  bool holds(const Copy& copy) const {
    const Instruction at = copy.instruction;
    Shape shape = (copy.site == Copy::kOperand ? at.operand(copy.operand) : at).shape();
    for (const int64_t i : shape.index_of(copy.node)) {
      if (shapes_.contains(shape.handle())) return true;
      shape = shape.element(i);
    }
    return false;
  }

 private:
  std::set<uint64_t> shapes_;
};

bool add_missing_copies(Module module, const InFlight& in_flight) {
  std::vector<Wanted> places;
  std::map<std::tuple<Copy::Site, uint32_t, int64_t>, size_t> numbers;
  for (const Copy& copy : Memory(module).copies()) {
    if (!copy.is_missing() || in_flight.holds(copy)) continue;
    const auto [place, is_new] =
        numbers.try_emplace({copy.site, copy.instruction.id(), copy.operand}, places.size());
    if (is_new) places.emplace_back();
    places[place->second].emplace(copy.node, copy);
  }
  // A parameter goes last, since copying it replaces instructions that other places may name.
  std::stable_partition(places.begin(), places.end(), [](const Wanted& place) {
    return place.begin()->second.site != Copy::kParameter;
  });
  for (const Wanted& place : places) add_copies(place);
  return !places.empty();
}

void remove_needless_copies(Module module) {
  const Memory memory(module);
  Table<std::string> why_needless;
  for (const Copy& copy : memory.copies()) {
    if (copy.is_needless()) why_needless[copy.instruction] = copy.explanation;
  }
  std::vector<Instruction> copies = memory.steps(Opcode::kCopy);
  std::erase_if(copies, [&](Instruction copy) { return why_needless[copy].empty(); });
  for (const Instruction copy : remove_copies(module, copies)) {
    module.remark("remove-copy", copy, why_needless[copy]);
  }
}

void run(Module module) {
  remove_needless_copies(module);
  if (must_stay_safe(module)) return;  // It lacks none.
  const InFlight in_flight(module);
  for (int round = 0; round < kMostRounds && add_missing_copies(module, in_flight); ++round) {
  }
}

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN({.name = "copy-insertion",
             .description = "Adds the copies that are needed, and removes those that are not",
             .run = hlod::sdk::run})
