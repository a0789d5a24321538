#include "loop_state.h"

#include "hlod/builder.h"

namespace hlod::sdk {
namespace {

// A tuple's sharding lists one entry for each array within it. Any other holds for all of them.
void widen_sharding(Instruction wide, std::string sharding,
                    const std::vector<Instruction>& additions) {
  if (sharding.empty()) return;
  if (sharding.starts_with("{{")) {
    sharding.pop_back();
    for (const Instruction addition : additions) {
      const Shape shape = addition.shape();
      const bool has_own = shape.is_array() && addition.has(Attr::kSharding);
      for (int64_t node = 0; node < shape.node_count(); ++node) {
        if (shape.subshape(node).is_tuple()) continue;
        sharding += ", " + (has_own ? addition.text(Attr::kSharding) : "{replicated}");
      }
    }
    sharding += '}';
  }
  wide.set(Attribute::of_text(Attr::kSharding, sharding));
}

std::vector<Instruction> unpack(const Builder& builder, Instruction tuple, int64_t count) {
  std::vector<Instruction> elements;
  for (int64_t i = 0; i < count; ++i) elements.push_back(builder.get_tuple_element(tuple, i));
  return elements;
}

}  // namespace

void widen_result(Instruction state, const std::vector<Instruction>& additions) {
  const Shape narrow = state.shape();
  std::vector<Shape> shapes;
  for (int64_t i = 0; i < narrow.tuple_size(); ++i) shapes.push_back(narrow.element(i));
  for (const Instruction addition : additions) shapes.push_back(addition.shape());
  std::vector<Use> whole_uses = state.uses();
  std::erase_if(whole_uses, [](Use use) { return use.user.is(Opcode::kGetTupleElement); });

  state.set_shape(Module::of(state).tuple_shape(shapes));
  widen_sharding(state, state.text(Attr::kSharding), additions);
  state.erase(Attr::kOrigin);
  state.erase(Attr::kParameterReplication);
  if (whole_uses.empty() && !state.is_root()) return;

  const Builder builder = Builder::after(state);
  const Instruction as_before = builder.tuple(unpack(builder, state, narrow.tuple_size()));
  for (const Use use : whole_uses) use.user.set_operand(use.operand, as_before);
  if (state.is_root()) state.parent().set_root(as_before);
}

Instruction appended(Instruction state, const std::vector<Instruction>& additions,
                     Instruction anchor) {
  const Builder builder(anchor);
  std::vector<Instruction> elements = state.is(Opcode::kTuple)
                                          ? state.operands()
                                          : unpack(builder, state, state.shape().tuple_size());
  elements.insert(elements.end(), additions.begin(), additions.end());
  const Instruction wide = builder.tuple(elements);
  widen_sharding(wide, state.text(Attr::kSharding), additions);
  for (const Instruction earlier : state.control_predecessors())
    earlier.add_control_successor(wide);
  return wide;
}

}  // namespace hlod::sdk
