#include "state.h"

#include <iterator>
#include <string>
#include <unordered_set>

#include "hlod/builder.h"
#include "precedence.h"
#include "scopes.h"

namespace hlod::sdk {

int64_t element_index(Instruction step) {
  const bool is_element =
      step.is(Opcode::kGetTupleElement) && step.operand(0).is(Opcode::kParameter);
  return is_element ? step.tuple_index() : -1;
}

void note_trip_count(Instruction loop, int64_t count) {
  const std::string config = R"({"known_trip_count":{"n":")" + std::to_string(count) + R"("}})";
  loop.set(Attribute::of_text(Attr::kBackendConfig, config));
}

std::optional<State> State::of_loop(Instruction loop) {
  State state;
  state.loop_ = state.site_ = loop;
  state.computations_ = {loop.while_body(), loop.while_condition()};
  const Computation around = loop.parent();
  if (around.size() == 2 && loop.is_root() && around.call_count() == 1 &&
      around.callers()[0].is(Opcode::kCall)) {
    state.site_ = around.callers()[0];
  }
  const Instruction next = loop.while_body().root();
  if (!next.is(Opcode::kTuple) || next.use_count() > 0 || !state.index_views()) return std::nullopt;
  return state;
}

std::optional<State> State::of_branch(Instruction conditional, size_t branch) {
  State state;
  state.site_ = conditional;
  state.operand_ = branch + 1;
  state.computations_ = {conditional.callee(branch)};
  if (!state.index_views()) return std::nullopt;
  return state;
}

bool State::index_views() {
  if (!site_.allows(Action::kRewrite) || (loop_ && !loop_.allows(Action::kHoistFrom))) return false;
  if (site_.operand_count() <= operand_ || !initial().is(Opcode::kTuple)) return false;
  std::vector<Instruction> wholes;
  for (const Computation computation : computations_) {
    if (computation.call_count() != 1) return false;
    wholes.push_back(computation.parameter(0));
  }
  if (loop_) wholes.push_back(site_);
  for (const Instruction whole : wholes) {
    if (whole.is_root() || whole.has(Attr::kSharding)) return false;
    auto& elements = views_.emplace_back(size());
    for (const Instruction user : whole.users()) {
      if (!user.is(Opcode::kGetTupleElement)) return false;
      elements[user.tuple_index()].push_back(user);
    }
  }
  return !initial().has(Attr::kSharding);
}

bool State::is_invariant(int64_t index) const {
  return !loop_ || element_index(computations_[0].root().operand(index)) == index;
}

Instruction State::view(size_t number, Instruction whole, int64_t index) {
  std::vector<Instruction>& known = views_[number][index];
  if (known.empty()) known.push_back(Builder::after(whole).get_tuple_element(whole, index));
  return known[0];
}

void State::set_initial(int64_t index, Instruction value) {
  std::vector<Instruction> values = initial().operands();
  values[index] = value;
  reshape(values);
}

Instruction State::append(Instruction value, size_t computation) {
  const int64_t index = size();
  std::vector<Instruction> values = initial().operands();
  values.push_back(value);
  reshape(values);
  for (auto& elements : views_) elements.emplace_back();
  if (loop_) {
    std::vector<Instruction> next = computations_[0].root().operands();
    next.push_back(view(0, computations_[0].parameter(0), index));
    computations_[0].root().set_operands(next);
  }
  return view(computation, computations_[computation].parameter(0), index);
}

void State::erase(int64_t index) {
  if (loop_) {
    std::vector<Instruction> next = computations_[0].root().operands();
    next.erase(next.begin() + index);
    computations_[0].root().set_operands(next);
    if (const std::optional<int64_t> trips = known_trip_count(loop_)) {
      note_trip_count(loop_, *trips);
    }
  }
  for (auto& elements : views_) {
    for (const Instruction unused : elements[index]) unused.remove();
    elements.erase(elements.begin() + index);
    for (int64_t i = index; i < std::ssize(elements); ++i) {
      for (const Instruction moved : elements[i]) moved.set(Attribute::of_integer(Attr::kIndex, i));
    }
  }
  std::vector<Instruction> values = initial().operands();
  values.erase(values.begin() + index);
  reshape(values);
}

void State::reshape(const std::vector<Instruction>& values) {
  if (const Instruction shared = initial(); shared.use_count() > 1 || shared.is_root()) {
    site_.set_operand(operand_, Builder(site_).tuple(shared.operands()));
    for (const Instruction earlier : shared.control_predecessors()) ensure_order(earlier, site_);
  }
  const Instruction tuple = initial();
  const std::vector<Instruction> former = tuple.operands();
  const std::unordered_set<Instruction> kept(values.begin(), values.end());
  tuple.set_operands(values);
  tuple.set_shape(Builder(tuple).infer(Opcode::kTuple, values));
  for (const Instruction value : former) {
    if (!kept.contains(value)) retire(value, site_);
  }
  std::vector<Instruction> wholes = {tuple};
  for (const Computation computation : computations_) wholes.push_back(computation.parameter(0));
  if (loop_) wholes.insert(wholes.end(), {loop_, computations_[0].root()});
  if (loop_ && site_ != loop_) wholes.insert(wholes.end(), {site_, loop_.operand(0)});
  for (const Instruction whole : wholes) {
    whole.set_shape(tuple.shape());
    if (whole.has(Attr::kOrigin)) whole.erase(Attr::kOrigin);
  }
}

}  // namespace hlod::sdk
