// Fills the ABI's table from lambdas that are written in the IR's own types:
//
//   bind(api.root, [](Run& run, ComputationId id) { return run.module[id].root; });
//
// Arguments are checked and translated by their types, as is the result. An exception fails the
// run and never reaches the plugin.
#pragma once

#include <algorithm>
#include <optional>
#include <type_traits>

#include "plugins/host/api/run.h"
#include "support/error.h"

namespace hlod {

void bind_run_functions(hlod_api& api);
void bind_graph_functions(hlod_api& api);
void bind_value_functions(hlod_api& api);
void bind_edit_functions(hlod_api& api);
void bind_analysis_functions(hlod_api& api);
void bind_memory_functions(hlod_api& api);
void bind_guard_functions(hlod_api& api);

// As a parameter: the handle may be none, and then so is the id.
template <typename Key>
struct OrNone : Key {};

// The scalar that fills an array, or none.
Shared<Literal> splat_of(Run& run, const Shared<Literal>& literal);
// Throws Error unless 0 <= index < count.
void check_index(int64_t index, int64_t count, const char* what);

namespace binding {

template <typename T>
inline constexpr std::type_identity<T> kAs;
template <typename T>
using As = std::type_identity<T>;

template <typename T>
T decode(Run& /*run*/, std::type_identity_t<T> raw, As<T> /*as*/) {
  return raw;
}
[[gnu::always_inline]] inline InstructionId decode(Run& run, uint64_t raw,
                                                   As<InstructionId> /*as*/) {
  return run.handles.instruction(raw);
}
inline ComputationId decode(Run& run, uint64_t raw, As<ComputationId> /*as*/) {
  return run.handles.computation(raw);
}
template <typename Key>
OrNone<Key> decode(Run& run, uint64_t raw, As<OrNone<Key>> /*as*/) {
  return {raw ? decode(run, raw, kAs<Key>) : Key{}};
}
[[gnu::always_inline]] inline const Instruction& decode(Run& run, uint64_t raw,
                                                        As<Instruction> /*as*/) {
  return run.module[run.handles.instruction(raw)];
}
inline const Shape& decode(Run& run, uint64_t raw, As<Shape> /*as*/) {
  return run.handles.shape(raw);
}
inline const Literal& decode(Run& run, uint64_t raw, As<Literal> /*as*/) {
  return *run.handles.literal(raw);
}
inline ElementType decode(Run& run, hlod_word raw, As<ElementType> /*as*/) {
  return run.library.element_types()[raw];
}
// A key that this hlod does not know is on no instruction.
inline std::optional<Attr> decode(Run& run, hlod_word raw, As<std::optional<Attr>> /*as*/) {
  return run.library.attribute_keys().find(raw);
}
inline std::string_view decode(Run& /*run*/, hlod_text raw, As<std::string_view> /*as*/) {
  return {raw.data, raw.size};
}
inline Ints decode(Run& /*run*/, hlod_ints raw, As<Ints> /*as*/) {
  return {raw.data, raw.data + raw.size};
}
inline Position decode(Run& run, hlod_position raw, As<Position> /*as*/) {
  const InstructionId id = run.handles.instruction(raw.instruction);
  check_index(raw.node, run.module[id].shape.node_count(), "node");
  return {id, static_cast<uint32_t>(raw.node)};
}
template <typename T>
std::vector<T> decode(Run& run, hlod_handles raw, As<std::vector<T>> /*as*/) {
  std::vector<T> all;
  all.reserve(raw.size);
  for (size_t i = 0; i < raw.size; ++i) all.push_back(decode(run, raw.data[i], kAs<T>));
  return all;
}

template <typename T>
requires std::is_scalar_v<T> T encode(Run& /*run*/, T value) { return value; }
template <typename Tag>
uint64_t encode(Run& run, Id<Tag> id) {
  return run.handles.of(id);
}
inline hlod_in_place_pairs encode(Run& /*run*/, hlod_in_place_pairs raw) { return raw; }
inline uint64_t encode(Run& run, const Shape& shape) { return run.handles.of(shape); }
inline uint64_t encode(Run& run, Shared<Literal> value) { return run.handles.of(std::move(value)); }
inline uint64_t encode(Run& run, Literal value) {
  return encode(run, Shared<Literal>(std::move(value)));
}
inline hlod_text encode(Run& /*run*/, std::string_view text) { return {text.data(), text.size()}; }
inline hlod_text encode(Run& run, std::string text) {
  return encode(run, std::string_view(run.scratch.text = std::move(text)));
}
inline hlod_ints encode(Run& /*run*/, IntSpan ints) { return {ints.data(), ints.size()}; }
inline hlod_ints encode(Run& run, Ints ints) {
  return encode(run, IntSpan(run.scratch.ints = std::move(ints)));
}
inline hlod_positions encode(Run& run, const std::vector<Position>& positions) {
  auto& raw = run.scratch.positions;
  raw.clear();
  for (const Position& at : positions) raw.push_back({run.handles.of(at.instruction), at.node});
  return {raw.data(), raw.size()};
}
inline hlod_uses encode(Run& run, const std::vector<ValueUse>& uses) {
  auto& raw = run.scratch.uses;
  raw.clear();
  for (const ValueUse& use : uses) raw.push_back({run.handles.of(use.user), use.operand, use.node});
  return {raw.data(), raw.size()};
}
template <typename Ids>
hlod_handles encode_into(std::vector<uint64_t>& raw, Run& run, const Ids& ids) {
  raw.clear();
  for (const auto id : ids) raw.push_back(run.handles.of(id));
  run.work_before_poll -= std::ssize(raw);
  return {raw.data(), raw.size()};
}
template <typename Ids>
requires requires(const Ids& ids) { (*ids.begin()).index; }
hlod_handles encode(Run& run, const Ids& ids) { return encode_into(run.scratch.handles, run, ids); }
template <typename T>
auto encode(Run& run, std::optional<T> value) -> decltype(encode(run, *value)) {
  if (!value) return {};
  return encode(run, std::move(*value));
}

template <typename Body, typename Result, typename... Parameters, typename... Raw>
auto invoke(Result (Body::* /*signature*/)(Run&, Parameters...) const, Run& run, Raw... raw) {
  if constexpr (std::is_void_v<Result>) {
    Body{}(run, decode(run, raw, kAs<std::remove_cvref_t<Parameters>>)...);
  } else {
    return encode(run, Body{}(run, decode(run, raw, kAs<std::remove_cvref_t<Parameters>>)...));
  }
}

// Call it while handling an exception.
void fail_with_current_exception(Run& run);

}  // namespace binding

template <typename Body, typename RawResult, typename... Raw>
void bind(RawResult (*&slot)(hlod_run*, Raw...), Body /*stateless*/) {
  slot = [](hlod_run* raw_run, Raw... raw) -> RawResult {
    Run& run = *static_cast<Run*>(raw_run);
    try {
      if (!run.failed && --run.work_before_poll <= 0) run.poll();
      if (!run.failed) return binding::invoke(&Body::operator(), run, raw...);
    } catch (...) {
      binding::fail_with_current_exception(run);
    }
    return RawResult();
  };
}

}  // namespace hlod
