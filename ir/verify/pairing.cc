// What is started has to be done, once.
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

// A pipelined loop starts a transfer in one iteration and finishes it in the next.
bool may_cross_loops(Opcode start) { return start == Opcode::kSend || start == Opcode::kRecv; }

bool is_unreadable(Opcode opcode) {
  return opcode == Opcode::kPlaceholder || opcode == Opcode::kOpaque;
}

void check_start(Check& check, Opcode done) {
  const Module& module = check.module();
  const std::span<const Use> uses = module.uses(check.id());
  if (uses.size() == 1) {
    const Opcode user = module[uses[0].user].opcode;
    if (continues(user, check.opcode()) || is_unreadable(user)) return;
    if (may_cross_loops(check.opcode()) && (user == Opcode::kTuple || user == Opcode::kWhile))
      return;
    check
        .report(Anchor::kOpcode, Code::kUnpaired, "the user of ", check.opcode(), " must be ", done,
                ", found ", user)
        .note(anchor_at(uses[0].user, Anchor::kOpcode), "it is used here");
    return;
  }
  if (uses.empty() && may_cross_loops(check.opcode()) && module.is_root(check.id())) return;
  check
      .report(Anchor::kOpcode, Code::kUnpaired, check.opcode(), " must have one user, its ", done,
              ", but has ", std::ssize(uses))
      .unless_broken(module.parent(check.id()));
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
    if (may_cross_loops(start)) check_same_channel(check, operand);
    return;
  }
  const bool is_from_loop = operand.opcode == Opcode::kGetTupleElement ||
                            operand.opcode == Opcode::kParameter ||
                            operand.opcode == Opcode::kWhile;
  if (is_unreadable(operand.opcode) || (is_from_loop && may_cross_loops(start))) return;
  check.report(Operand{0}, Code::kUnpaired, "the operand of ", check.opcode(), " must be ", start,
               ", found ", operand.opcode);
}

}  // namespace

bool awaits_done(Opcode opcode) { return done_for(opcode).has_value(); }

bool follows_start(Opcode opcode) { return start_for(opcode).has_value(); }

void check_pairing(Check& check) {
  if (const std::optional<Opcode> start = start_for(check.opcode())) check_done(check, *start);
  if (const std::optional<Opcode> done = done_for(check.opcode())) check_start(check, *done);
}

}  // namespace hlod::verify
