// What a rule is, and the families of them.
#pragma once

#include <hlod/hlod.h>

namespace hlod::algsimp {

using namespace sdk;
using enum Opcode;

// The instruction that a rule is offered, with what nearly every rule asks of it.
struct Site {
  Site(Instruction subject, bool allows_fast_math);

  // Whether the laws of real numbers may be used: wrapping arithmetic has most of them anyway.
  bool relaxed() const { return fast_math || is_integer(type) || type == ElementType::kPred; }

  Instruction root;
  Opcode opcode;
  Shape shape;
  ElementType type;
  Instruction first, second;  // Operands, or none.
  Builder build;
  bool fast_math;
};

// What a rule takes for granted. The driver offers it nothing else.
enum class Needs : uint8_t {
  kNothing,   // It holds for dynamic dimensions, mixed precision and any layout.
  kPlain,     // See `is_plain`.
  kNumbers,   // Also a result that is made of integers or of signed floats.
  kRelaxed,   // A plain root and `Site::relaxed`.
  kRing,      // Like kRelaxed, but not for booleans.
  kFastMath,  // A plain root of floats or complex numbers, and the option.
};

// How many operands deep a rule may look. A change is shown to the users that far away.
inline constexpr int kReach = 4;
// How large a callee may be for a rule to look inside.
inline constexpr size_t kMaxCalleeSize = 16;
// A rule does not search a longer list of operands on behalf of each user: that is quadratic.
inline constexpr size_t kMaxScannedOperands = 256;
// Larger constants are left to the pass that folds them within a budget.
inline constexpr int64_t kMaxFoldedElements = 1024;

struct Rewrite {
  const char* name;
  const char* description;
  std::vector<Opcode> opcodes;
  Needs needs;
  // Returns the root's replacement. If there is none, it has built nothing.
  Instruction (*apply)(const Site& at);
  // If any are given, the first or the second operand must have one of these opcodes. That spares
  // a rule on common operations nearly all its visits.
  std::vector<Opcode> over;
};
using Family = std::vector<Rewrite>;

inline constexpr std::initializer_list<Opcode> kSplatOpcodes = {kBroadcast, kConstant};

// In the order in which they are tried.
const std::vector<Rewrite>& all_rewrites();
const std::vector<Opcode>& elementwise_opcodes();

Family arithmetic_rules();
Family broadcast_rules();
Family compare_rules();
Family concatenate_rules();
Family constant_rules();
Family convert_rules();
Family dot_rules();
Family dynamic_slice_rules();
Family empty_rules();
Family function_rules();
Family gather_rules();
Family iota_rules();
Family logic_rules();
Family pad_rules();
Family reduce_rules();
Family reshape_rules();
Family select_rules();
Family slice_rules();
Family sort_rules();
Family transpose_rules();
Family tuple_rules();
Family window_rules();

}  // namespace hlod::algsimp
