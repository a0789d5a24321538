// Each start must lead to exactly one done.
#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "ir/verify/structure.h"

namespace hlod::verify {
namespace {

std::optional<Opcode> done_for(Opcode opcode) {
  using enum Opcode;
  // clang-format off
  switch (opcode) {
    case kAllGatherStart: return kAllGatherDone;
    case kAllReduceStart: return kAllReduceDone;
    case kAsyncStart: case kAsyncUpdate: return kAsyncDone;
    case kCollectivePermuteStart: return kCollectivePermuteDone;
    case kCopyStart: return kCopyDone;
    case kRecv: return kRecvDone;
    case kSend: return kSendDone;
    default: return std::nullopt;
  }
}

std::optional<Opcode> start_for(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case kAllGatherDone: return kAllGatherStart;
    case kAllReduceDone: return kAllReduceStart;
    case kAsyncDone: case kAsyncUpdate: return kAsyncStart;
    case kCollectivePermuteDone: return kCollectivePermuteStart;
    case kCopyDone: return kCopyStart;
    case kRecvDone: return kRecv;
    case kSendDone: return kSend;
    default: return std::nullopt;
  }
  // clang-format on
}

bool continues(Opcode later, Opcode earlier) {
  return start_for(later) == (earlier == Opcode::kAsyncUpdate ? Opcode::kAsyncStart : earlier);
}

bool is_send_or_recv(Opcode start) { return start == Opcode::kSend || start == Opcode::kRecv; }

bool is_unreadable(Opcode opcode) {
  return opcode == Opcode::kPlaceholder || opcode == Opcode::kOpaque;
}

bool is_custom_call_to(const Instruction& instruction, std::span<const std::string_view> targets) {
  return instruction.opcode == Opcode::kCustomCall &&
         std::ranges::count(targets, string_of(instruction.attributes, Attr::kCustomCallTarget)) >
             0;
}

// Whether it gives the state of a started operation on as it is.
bool forwards_state(const Instruction& instruction) {
  static constexpr auto kAnnotations = std::to_array<std::string_view>(
      {"Sharding", "LocalToGlobalShape", "GlobalToLocalShape", "xla.sdy.LocalToGlobalShape",
       "xla.sdy.GlobalToLocalShape", "xla.sdy.FuncResultSharding"});
  const Opcode opcode = instruction.opcode;
  if (instruction.operands.empty()) return false;
  return opcode == Opcode::kOptBarrier || opcode == Opcode::kCopy || opcode == Opcode::kDomain ||
         is_custom_call_to(instruction, kAnnotations);
}

// Whether the state may go on from there, as in a pipelined loop, which starts an operation in one
// iteration and finishes it in the next.
bool may_carry_state(const Instruction& user) {
  using enum Opcode;
  return forwards_state(user) || is_unreadable(user.opcode) || user.opcode == kTuple ||
         user.opcode == kGetTupleElement || user.opcode == kWhile || user.opcode == kCall ||
         user.opcode == kConditional;
}

InstructionId first_user(const Module& module, InstructionId id) {
  const auto order = [&](Use use) { return module.order(use.user); };
  return std::ranges::min(module.uses(id), {}, order).user;
}

void check_start(Check& check, Opcode done) {
  static constexpr auto kOrderingOnly = std::to_array<std::string_view>({"control_dep"});
  const Module& module = check.module();
  int64_t users = 0, continuations = 0, element_readers = 0;
  InstructionId wrong_user;
  if (module.uses(check.id()).size() > 1) check.depend_on_distant_instructions();  // Their order.
  for (const Use use : module.uses(check.id())) {
    const Instruction& user = module[use.user];
    if (is_custom_call_to(user, kOrderingOnly)) continue;
    ++users;
    element_readers += user.opcode == Opcode::kGetTupleElement ? 1 : 0;
    if (use.index == 0 && continues(user.opcode, check.opcode())) {
      ++continuations;
    } else if (!may_carry_state(user) && (!wrong_user || module.precedes(use.user, wrong_user))) {
      wrong_user = use.user;
    }
  }
  if (users > 0 && element_readers == users) wrong_user = first_user(module, check.id());
  const bool is_generic = done == Opcode::kAsyncDone;
  if (users == 0 && module.is_root(check.id())) {
    if (is_send_or_recv(check.opcode())) return;
    check.depend_on_distant_instructions();
    if (is_generic && module.parent(check.id()) != module.entry()) return;
  }
  // Others may look into the state of an `async-start`, as long as only one step continues it.
  if (users == 0 || (is_generic ? continuations : users) > 1) {
    check
        .report(Anchor::kOpcode, Code::kUnpaired, check.opcode(), " must have one user, its ", done,
                ", but has ", users)
        .unless_broken(module.parent(check.id()));
  } else if (wrong_user) {
    check
        .report(Anchor::kOpcode, Code::kUnpaired, "the user of ", check.opcode(), " must be ", done,
                ", found ", module[wrong_user].opcode)
        .note(anchor_at(wrong_user, Anchor::kOpcode), "it is used here");
  }
}

// What made the state that `id` gives. None if it comes out of another computation.
InstructionId producer_of_state(const Module& module, InstructionId id) {
  Ints path;  // The elements still to be taken, the next one last.
  while (true) {
    const Instruction& instruction = module[id];
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::kGetTupleElement && !instruction.operands.empty()) {
      path.push_back(instruction.attributes.integer(Attr::kIndex));
    } else if (opcode == Opcode::kTuple && !path.empty() &&
               static_cast<size_t>(path.back()) < instruction.operands.size()) {
      id = instruction.operands[path.back()];
      path.pop_back();
      continue;
    } else if (opcode == Opcode::kParameter) {
      return module.parent(id) == module.entry() ? id : InstructionId{};
    } else if (!forwards_state(instruction)) {
      return opcode != Opcode::kTuple && may_carry_state(instruction) ? InstructionId{} : id;
    }
    id = instruction.operands[0];
  }
}

void check_same_channel(Check& check, const Instruction& start) {
  const Attributes& own = check.attributes();
  if (own.has(Attr::kChannelId) &&
      own.text(Attr::kChannelId) != start.attributes.text(Attr::kChannelId)) {
    check
        .report(Attr::kChannelId, Code::kChannel, check.opcode(),
                " is on another channel than its ", start.opcode)
        .note(anchor_at(check.instruction().operands[0]), "it starts here");
  }
  if (own.flag(Attr::kIsHostTransfer) != start.attributes.flag(Attr::kIsHostTransfer)) {
    check
        .report(Attr::kIsHostTransfer, Code::kChannel, check.opcode(), " and its ", start.opcode,
                " disagree on is_host_transfer")
        .note(anchor_at(check.instruction().operands[0]), "it starts here");
  }
}

void check_done(Check& check, Opcode start) {
  if (check.operand_count() == 0) return;
  const Instruction& operand = check.module().operand(check.id(), 0);
  if (continues(check.opcode(), operand.opcode)) {
    if (is_send_or_recv(start)) check_same_channel(check, operand);
    return;
  }
  const bool is_from_loop = operand.opcode == Opcode::kGetTupleElement ||
                            operand.opcode == Opcode::kParameter ||
                            operand.opcode == Opcode::kWhile;
  if (is_unreadable(operand.opcode) || (is_from_loop && is_send_or_recv(start))) return;
  check.depend_on_distant_instructions();
  const InstructionId producer = producer_of_state(check.module(), check.instruction().operands[0]);
  if (!producer || continues(check.opcode(), check.module()[producer].opcode)) return;
  check.report(Operand{0}, Code::kUnpaired, "the operand of ", check.opcode(), " must be ", start,
               ", found ", check.module()[producer].opcode);
}

}  // namespace

bool awaits_done(Opcode opcode) { return done_for(opcode).has_value(); }

bool follows_start(Opcode opcode) { return start_for(opcode).has_value(); }

void check_pairing(Check& check) {
  if (const std::optional<Opcode> start = start_for(check.opcode())) check_done(check, *start);
  if (const std::optional<Opcode> done = done_for(check.opcode())) check_start(check, *done);
}

}  // namespace hlod::verify
