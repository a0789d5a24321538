#include "loop_state.h"

#include <algorithm>
#include <string>

#include "hlod/builder.h"
#include "hlod/tuple_annotations.h"

namespace hlod::sdk {
namespace {

// A tuple's sharding lists one entry for each array within it. Any other holds for all of them.
bool lists_entries(const std::string& sharding) { return sharding.starts_with("{{"); }

bool has_own_sharding(Instruction addition) {
  return addition.shape().is_array() && addition.has(Attr::kSharding);
}

// For a new element that has none. Empty if the others are manual only in part.
std::string default_sharding(const std::string& sharding) {
  if (sharding.find("manual") == std::string::npos) return "{replicated}";
  const auto is_manual = [](const std::string& entry) { return entry.starts_with("{manual"); };
  return std::ranges::all_of(split_entries(sharding), is_manual) ? "{manual}" : "";
}

void widen_sharding(Instruction wide, std::string sharding,
                    const std::vector<Instruction>& additions) {
  if (sharding.empty()) return;
  if (lists_entries(sharding)) {
    const std::string otherwise = default_sharding(sharding);
    sharding.pop_back();
    for (const Instruction addition : additions) {
      const Shape shape = addition.shape();
      for (int64_t node = 0; node < shape.node_count(); ++node) {
        if (shape.subshape(node).is_tuple()) continue;
        sharding.append(", ").append(has_own_sharding(addition) ? addition.text(Attr::kSharding)
                                                                : otherwise);
      }
    }
    sharding += '}';
  }
  wide.set(Attribute::of_text(Attr::kSharding, sharding));
}

std::string unknown_origin(Shape shape) {
  if (!shape.is_tuple()) return "{}";
  std::vector<std::string> elements;
  for (int64_t i = 0; i < shape.tuple_size(); ++i)
    elements.push_back(unknown_origin(shape.element(i)));
  return join_entries('(', elements, ')');
}

// The new elements were in no tuple of the original program.
void widen_origin(Instruction wide, std::vector<std::string> origins,
                  const std::vector<Instruction>& additions) {
  if (origins.empty()) return wide.erase(Attr::kOrigin);
  for (const Instruction addition : additions) origins.push_back(unknown_origin(addition.shape()));
  set_origin(wide, join_entries('(', origins, ')'));
}

std::vector<Instruction> unpack(const Builder& builder, Instruction tuple, int64_t count) {
  std::vector<Instruction> elements;
  for (int64_t i = 0; i < count; ++i) elements.push_back(builder.get_tuple_element(tuple, i));
  return elements;
}

}  // namespace

bool can_widen(Instruction state, const std::vector<Instruction>& additions) {
  const std::string sharding = state.text(Attr::kSharding);
  return !lists_entries(sharding) || !default_sharding(sharding).empty() ||
         std::ranges::all_of(additions, has_own_sharding);
}

void widen_result(Instruction state, const std::vector<Instruction>& additions) {
  const Shape narrow = state.shape();
  std::vector<Shape> shapes;
  for (int64_t i = 0; i < narrow.tuple_size(); ++i) shapes.push_back(narrow.element(i));
  for (const Instruction addition : additions) shapes.push_back(addition.shape());
  std::vector<Use> whole_uses = state.uses();
  std::erase_if(whole_uses, [](Use use) { return use.user.is(Opcode::kGetTupleElement); });

  const std::vector<std::string> origins = element_origins(state);
  state.set_shape(Module::of(state).tuple_shape(shapes));
  widen_sharding(state, state.text(Attr::kSharding), additions);
  widen_origin(state, origins, additions);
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
  widen_origin(wide, element_origins(state), additions);
  for (const Instruction earlier : state.control_predecessors())
    earlier.add_control_successor(wide);
  return wide;
}

}  // namespace hlod::sdk
