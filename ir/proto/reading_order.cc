#include "ir/proto/reading_order.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "ir/proto/schema.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

// Few instructions call anything, and a search for the field's tag is quicker than a scan.
bool may_have_callees(Message instruction) {
  static_assert(InstructionProto::kCalleeIds << 3 == 0x130);
  const std::string_view bytes = instruction.encoded();
  return bytes.find("\xB2\x02") != std::string_view::npos ||  // Packed.
         bytes.find("\xB0\x02") != std::string_view::npos;
}

Ints callee_ids(const ComputationFields& computation) {
  std::vector<std::pair<uint32_t, Ints>> calls;
  for (const Message instruction : computation.instructions) {
    if (!may_have_callees(instruction)) continue;
    calls.emplace_back(local_id(instruction.integer(InstructionProto::kId)),
                       instruction.integers(InstructionProto::kCalleeIds));
  }
  std::ranges::sort(calls);
  Ints ids;
  for (const auto& [site, callees] : calls) ids.insert(ids.end(), callees.begin(), callees.end());
  return ids;
}

}  // namespace

ComputationFields::ComputationFields(Message message) : bytes(message.encoded()) {
  for (const Field& field : message) {
    if (field.number == ComputationProto::kInstructions) instructions.emplace_back(field.bytes());
    if (field.number == ComputationProto::kName) name = field.bytes();
    if (field.number == ComputationProto::kId) id = field.integer();
    if (field.number == ComputationProto::kRootId) root_id = field.integer();
    if (field.number == ComputationProto::kExecutionThread) thread = field.bytes();
  }
}

std::vector<ComputationFields> in_dump_order(std::vector<ComputationFields> computations) {
  struct Node {
    std::vector<size_t> callees;
    size_t next_callee = 0;
    bool is_called = false, is_reached = false;
  };
  std::vector<Node> nodes(computations.size());
  absl::flat_hash_map<int64_t, size_t> by_id;
  for (size_t i = 0; i < nodes.size(); ++i) by_id[computations[i].id] = i;
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const int64_t id : callee_ids(computations[i])) {
      const auto callee = by_id.find(id);
      if (callee == by_id.end()) continue;
      nodes[i].callees.push_back(callee->second);
      nodes[callee->second].is_called = true;
    }
  }

  std::vector<ComputationFields> ordered;
  std::vector<size_t> stack;
  const auto reach = [&](size_t i) {
    if (!std::exchange(nodes[i].is_reached, true)) stack.push_back(i);
  };
  for (const bool is_in_cycle : {false, true}) {
    for (size_t start = 0; start < nodes.size(); ++start) {
      if (nodes[start].is_called == is_in_cycle) reach(start);
      while (!stack.empty()) {
        if (Node& node = nodes[stack.back()]; node.next_callee < node.callees.size()) {
          reach(node.callees[node.next_callee++]);
        } else {
          ordered.push_back(std::move(computations[stack.back()]));
          stack.pop_back();
        }
      }
    }
  }
  return ordered;
}

std::vector<Message> in_schedule_order(const std::vector<Message>& instructions, Message sequence) {
  absl::flat_hash_map<uint32_t, Message> by_id;
  by_id.reserve(instructions.size());
  for (const Message instruction : instructions) {
    by_id.emplace(local_id(instruction.integer(InstructionProto::kId)), instruction);
  }
  std::vector<Message> ordered;
  ordered.reserve(instructions.size());
  for (const int64_t id : sequence.integers(ScheduleProto::kInstructionIds)) {
    const auto found = by_id.extract(local_id(id));
    if (!found) throw Error(absl::StrCat("its schedule repeats or invents the id ", id));
    ordered.push_back(found.mapped());
  }
  if (ordered.size() != instructions.size()) {
    throw Error(absl::StrCat("its schedule lists ", ordered.size(), " of its ", instructions.size(),
                             " instructions"));
  }
  return ordered;
}

}  // namespace hlod::proto
