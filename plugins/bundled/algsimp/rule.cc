#include "rule.h"

namespace hlod::algsimp {

Site::Site(Instruction subject, bool allows_fast_math)
    : root(subject),
      opcode(subject.opcode()),
      shape(subject.shape()),
      type(shape.type()),
      build(subject),
      fast_math(allows_fast_math) {
  const size_t count = subject.operand_count();
  if (count > 0) first = subject.operand(0);
  if (count > 1) second = subject.operand(1);
}

const std::vector<Rewrite>& all_rewrites() {
  static const std::vector<Rewrite> kAll = [] {
    std::vector<Rewrite> all;
    // Empty arrays come first, so that the other rules seldom meet one. The rules about broadcasts
    // come last, so that the more specific ones see them first.
    for (const auto family :
         {empty_rules,    tuple_rules,    arithmetic_rules,    function_rules, logic_rules,
          compare_rules,  select_rules,   convert_rules,       reshape_rules,  transpose_rules,
          slice_rules,    pad_rules,      concatenate_rules,   gather_rules,   reduce_rules,
          window_rules,   dot_rules,      dynamic_slice_rules, iota_rules,     sort_rules,
          constant_rules, broadcast_rules}) {
      for (Rewrite& rewrite : family()) all.push_back(std::move(rewrite));
    }
    return all;
  }();
  return kAll;
}

const std::vector<Opcode>& elementwise_opcodes() {
  static const std::vector<Opcode> kOpcodes = [] {
    std::vector<Opcode> opcodes;
    for (hlod_word i = 0; i < sdk::kOpcodeCount; ++i) {
      const auto opcode = static_cast<Opcode>(i);
      // These three depend on the layout, on the width of the type, or on random bits.
      const bool is_plain =
          opcode != kCopy && opcode != kBitcastConvert && opcode != kStochasticConvert;
      if (is_elementwise(opcode) && is_plain) opcodes.push_back(opcode);
    }
    return opcodes;
  }();
  return kOpcodes;
}

}  // namespace hlod::algsimp
