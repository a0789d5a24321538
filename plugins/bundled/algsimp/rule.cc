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
  // clang-format off
  static const std::vector<Opcode> kOpcodes = {
      kAbs, kAcos, kAcosh, kAdd, kAnd, kAsin, kAsinh, kAtan2, kAtanh, kCbrt, kCeil, kClamp,
      kCompare, kComplex, kConvert, kCosh, kCosine, kCountLeadingZeros, kDivide, kErf, kExponential,
      kExponentialMinusOne, kFloor, kImag, kIsFinite, kLog, kLogPlusOne, kLogistic, kMaximum,
      kMinimum, kMultiply, kNegate, kNot, kOr, kPopcnt, kPower, kReal, kReducePrecision, kRemainder,
      kRoundNearestAfz, kRoundNearestEven, kRsqrt, kSelect, kShiftLeft, kShiftRightArithmetic,
      kShiftRightLogical, kSign, kSine, kSinh, kSqrt, kSubtract, kTan, kTanh, kXor};
  // clang-format on
  return kOpcodes;
}

}  // namespace hlod::algsimp
