#include "plugins/host/api/handles.h"

#include <absl/strings/str_cat.h>

#include <atomic>

#include "support/error.h"

namespace hlod {
namespace {

// The two low bits are left for the kind, and the top one keeps small integers from passing.
uint32_t next_serial() {
  static std::atomic<uint32_t> runs = 0;
  return runs.fetch_add(4) | uint32_t{1} << 31;
}

hlod_ints view_of(const Ints& ints) { return {ints.data(), ints.size()}; }

}  // namespace

Handles::Handles(const Module& module, const NameMap<ElementType>& element_types)
    : module_(module), element_types_(element_types), serial_(next_serial()) {}

uint32_t Handles::index_of(const Shape& shape) {
  const auto [seen, is_new_address] = shape_by_address_.try_emplace(address_of(shape), shape, 0);
  uint32_t& index = seen->second.second;
  if (is_new_address) {
    const auto [entry, is_new] = shape_by_value_.try_emplace(shape, shapes_.size());
    if (is_new) shapes_.push_back(std::make_unique<ShapeEntry>(ShapeEntry{shape, describe(shape)}));
    index = entry->second;
  }
  return index;
}

hlod_shape_info Handles::describe(const Shape& shape) const {
  const Layout& layout = shape.layout();
  return {.size = sizeof(hlod_shape_info),
          .type = element_types_.word_for(shape.type()),
          .bit_width = bit_width(shape.type()),
          .dimensions = view_of(shape.dimensions()),
          .minor_to_major = view_of(layout.minor_to_major),
          .dynamic_mask = shape.dynamic_mask(),
          .element_count = shape.element_count(),
          .tuple_size = shape.tuple_size(),
          .node_count = shape.node_count(),
          .has_plain_layout = layout == Layout{.minor_to_major = layout.minor_to_major}};
}

uint64_t Handles::of(Shared<Literal> literal) {
  if (!literal) return 0;
  literals_.push_back(std::move(literal));
  return make(kLiteral, static_cast<uint32_t>(literals_.size() - 1));
}

const Shared<Literal>& Handles::literal(uint64_t handle) const {
  const uint32_t i = index(kLiteral, handle);
  if (i >= literals_.size() || !literals_[i]) stale(kLiteral, handle);
  return literals_[i];
}

void Handles::release_literal(uint64_t handle) {
  literal(handle);
  literals_[index(kLiteral, handle)] = {};
}

void Handles::stale(Kind kind, uint64_t handle) const {
  constexpr std::array kNames = {"an instruction", "a computation", "a shape", "a literal"};
  if (handle == 0) throw Error(absl::StrCat("used an empty handle as ", kNames[kind]));
  if (handle >> 32 == tag(kind)) {
    throw Error(absl::StrCat("used a stale handle: ", kNames[kind], " that has been removed"));
  }
  throw Error(
      absl::StrCat("used a stale handle: it is not that of ", kNames[kind], " in this run"));
}

}  // namespace hlod
