#include "in_place_marks.h"

#include <algorithm>

namespace hlod::algsimp {
namespace {

bool is_view(Instruction x) {
  const Opcode opcode = x.opcode();
  return opcode == kGetTupleElement || opcode == kBitcast || opcode == kOptBarrier ||
         opcode == kAddDependency || opcode == kDomain;
}

}  // namespace

void InPlaceMarks::notice_all(const std::vector<Instruction>& instructions) {
  may_exist_ = std::ranges::any_of(instructions, &Instruction::is_marked_in_place);
}

bool InPlaceMarks::involve(Instruction x) {
  if (!may_exist_) return false;
  std::vector<Instruction> views;
  for (; !reached_from_[x] && is_view(x); x = x.operand(0)) views.push_back(x);
  const bool found = search_from(x);
  for (const Instruction view : views) reached_from_[view] = found;
  return found;
}

// Depth first, so that each instruction is settled once however many searches pass it.
bool InPlaceMarks::search_from(Instruction source) {
  const auto forwards = [](Instruction user) { return is_view(user) || user.is(kTuple); };
  std::vector<std::pair<Instruction, bool>> stack = {{source, false}};
  while (!stack.empty()) {
    const auto [x, users_settled] = stack.back();
    stack.pop_back();
    if (reached_from_[x]) continue;
    const std::vector<Instruction> users = x.users();
    if (!users_settled) {
      stack.emplace_back(x, true);
      for (const Instruction user : users) {
        if (forwards(user)) stack.emplace_back(user, false);
      }
      continue;
    }
    const bool found = x.is_marked_in_place() || std::ranges::any_of(users, [&](Instruction user) {
                         return forwards(user) ? *reached_from_[user] : user.is_marked_in_place();
                       });
    reached_from_[x] = found;
  }
  return *reached_from_[source];
}

}  // namespace hlod::algsimp
