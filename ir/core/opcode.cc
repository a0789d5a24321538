#include "ir/core/opcode.h"

#include <algorithm>
#include <array>

#include "support/text_hash.h"

namespace hlod {
namespace {

constexpr AttributeRule need(Attr key) { return {key, true}; }

int arity_of(std::string_view operands) {
  if (operands.find_first_of(".?") != std::string_view::npos) return OpcodeInfo::kVariadic;
  return operands.empty() ? 0 : static_cast<int>(std::ranges::count(operands, ' ')) + 1;
}

OpcodeInfo opcode_row(std::string_view name, std::string_view operands, uint8_t traits,
                      std::initializer_list<AttributeRule> attributes) {
  return {name, operands, arity_of(operands), traits, attributes};
}

std::array<OpcodeInfo, kOpcodeCount> make_opcode_table() {
  using enum Attr;
  using enum OpcodeInfo::Trait;
#define HLOD_BRACED(...) \
  { __VA_ARGS__ }
  return {
#define HLOD_OPCODE(id, name, operands, traits, rule, attributes) \
  opcode_row(name, operands, traits, HLOD_BRACED attributes),
#include "ir/core/opcodes.def"
      // Nothing is known of these two, so no pass may move, merge or remove them.
      opcode_row("opaque", "operands...", kSideEffect, {}),
      opcode_row("placeholder", "operands...", kSideEffect, {}),
  };
#undef HLOD_BRACED
}

}  // namespace

bool OpcodeInfo::has_attribute(Attr key) const {
  return std::ranges::count(attributes, key, &AttributeRule::key) > 0;
}

const OpcodeInfo& info(Opcode opcode) {
  static const auto kTable = make_opcode_table();
  return kTable[static_cast<size_t>(opcode)];
}

std::optional<Opcode> opcode_named(std::string_view name) {
  static const auto kByName = [] {
    TextMap<std::string_view, Opcode> by_name;
    for (int i = 0; i < static_cast<int>(Opcode::kOpaque); ++i) {
      by_name.emplace(name_of(static_cast<Opcode>(i)), static_cast<Opcode>(i));
    }
    return by_name;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace hlod
