// Passes whose effect shows in a program's results, so that a test can tell which code ran.
#include <hlod/hlod.h>

#include <csignal>

using namespace hlod::sdk;

namespace {

// A test "rebuilds" the library by patching this.
const volatile char kReplacement[] = "replacement:cos";

Instruction replace_sine(Instruction root) {
  if (root.opcode() != Opcode::kSine) return {};
  const Opcode opcode = kReplacement[12] == 'c' ? Opcode::kCosine : Opcode::kNegate;
  return Builder(root).unary(opcode, root.operand(0));
}

void sine(Module module) { rewrite(module, "sine", replace_sine); }
void crash(Module /*module*/) { std::raise(SIGSEGV); }

}  // namespace

HLOD_PLUGIN({.name = "sine", .run = sine, .is_pure = true}, {.name = "crash", .run = crash})
