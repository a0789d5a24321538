#include "ir/proto/assignment_reader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "ir/proto/header.h"
#include "ir/proto/schema.h"
#include "ir/proto/wire.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

// clang-format off
struct AssignmentProto {
  static constexpr int kBuffers = 1, kAllocations = 3;
  static constexpr int kBufferId = 1, kDefinedAt = 3;
  static constexpr int kInstructionName = 2, kShapeIndex = 3, kInstructionId = 4;
};
struct AllocationProto {
  static constexpr int kIndex = 1, kSize = 2, kIsThreadLocal = 3, kIsParameter = 5,
      kMaybeLiveOut = 7, kColor = 8, kAssigned = 9, kIsConstant = 12;
  static constexpr int kBufferId = 1, kOffset = 2, kBufferSize = 3;
};
// clang-format on

class AssignmentReader {
 public:
  AssignmentReader(Message module, Message assignment) {
    for (const Message computation : module.messages(ModuleProto::kComputations)) {
      for (const Message instruction : computation.messages(ComputationProto::kInstructions)) {
        instructions_[instruction.integer(InstructionProto::kId)] = instruction;
      }
    }
    for (const Message buffer : assignment.messages(AssignmentProto::kBuffers)) {
      locations_[buffer.integer(AssignmentProto::kBufferId)] =
          buffer.message(AssignmentProto::kDefinedAt);
    }
  }

  BufferAssignment::Allocation read_allocation(Message message) const {
    BufferAssignment::Allocation allocation{
        .number = message.integer(AllocationProto::kIndex),
        .bytes = byte_count(message, AllocationProto::kSize),
        .memory_space = message.integer(AllocationProto::kColor),
        .is_parameter = message.flag(AllocationProto::kIsParameter),
        .is_output = message.flag(AllocationProto::kMaybeLiveOut),
        .is_constant = message.flag(AllocationProto::kIsConstant),
        .is_thread_local = message.flag(AllocationProto::kIsThreadLocal)};
    allocation.is_temporary = !allocation.is_parameter && !allocation.is_output &&
                              !allocation.is_constant && !allocation.is_thread_local;
    for (const Message assigned : message.messages(AllocationProto::kAssigned)) {
      const Message location =
          at(locations_, assigned.integer(AllocationProto::kBufferId), "buffer");
      allocation.values.push_back({.instruction = valid_name(instruction_name(location)),
                                   .index = location.integers(AssignmentProto::kShapeIndex),
                                   .offset = byte_count(assigned, AllocationProto::kOffset),
                                   .bytes = byte_count(assigned, AllocationProto::kBufferSize)});
    }
    return allocation;
  }

 private:
  using ById = absl::flat_hash_map<int64_t, Message>;

  static Message at(const ById& table, int64_t id, const char* what) {
    const auto found = table.find(id);
    if (found == table.end()) throw Error(absl::StrCat("there is no ", what, " with the id ", id));
    return found->second;
  }

  static int64_t byte_count(Message message, int field) {
    const int64_t bytes = message.integer(field);
    if (bytes < 0) throw Error("a size or an offset is negative");
    return bytes;
  }

  // Older dumps give the name in place of the id.
  std::string_view instruction_name(Message location) const {
    const std::string_view name = location.bytes(AssignmentProto::kInstructionName);
    if (!name.empty()) return name;
    return at(instructions_, location.integer(AssignmentProto::kInstructionId), "instruction")
        .bytes(InstructionProto::kName);
  }

  ById instructions_, locations_;
};

}  // namespace
}  // namespace hlod::proto

namespace hlod {

BufferAssignment read_assignment_proto(ProtoParts parts) {
  try {
    const proto::Message message(parts.buffer_assignment);
    const proto::AssignmentReader reader(proto::Message(parts.module), message);
    BufferAssignment assignment;
    for (const proto::Message allocation : message.messages(proto::AssignmentProto::kAllocations)) {
      assignment.allocations.push_back(reader.read_allocation(allocation));
    }
    return assignment;
  } catch (const Error& error) {
    throw Error(std::string("the protobuf's buffer assignment is not valid: ") + error.what());
  }
}

}  // namespace hlod
