// What the verifier finds, and how its messages are built.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/diagnostic.h"
#include "ir/core/opcode.h"
#include "ir/core/shape.h"

namespace hlod::verify {

// docs/verifier.md says what each stands for. Programs rely on their names.
enum class Code : uint8_t {
  kShapeMismatch,
  kOperandCount,
  kOperandShape,
  kElementType,
  kOutOfRange,
  kInvalidAttribute,
  kCalleeSignature,
  kParameterNumber,
  kEntryLayout,
  kInvalidAlias,
  kUnpaired,
  kChannel,
  kReplicaGroups,
  kSharding,
  kStrayInstruction,
  kSharedFusion,
  kExecutionThread,
  kBufferUse,
  kUnboundedDimension,
  kNotContiguous,
  kLegacyForm,  // Always a warning.
};

struct Finding {
  Finding(Anchor where, Code code, std::string message);

  Finding& note(Anchor where, std::string message) {
    fault.related.push_back({where, std::move(message)});
    return *this;
  }
  // For a fault that fixing a placeholder in that computation might remove. It is hidden while
  // there is one, so breaking and fixing a line causes no further checks.
  Finding& unless_broken(ComputationId computation) {
    unless_broken_computation = computation;
    return *this;
  }

  Finding& as_warning() {
    fault.severity = Severity::kWarning;
    return *this;
  }

  Code code;
  Fault fault;
  ComputationId unless_broken_computation;
};
using Findings = std::vector<Finding>;

Anchor anchor_at(InstructionId id, Anchor::Part part = Anchor::kName);
Anchor anchor_at(ComputationId id);

// Parts of messages. None is the name of an instruction or a computation: anchors point at those,
// so a new name outdates no message.
struct Operand {
  int64_t number;
};
struct Count {
  int64_t number;
  std::string_view noun;  // Takes an `s` unless there is one.
};
void append(std::string& message, std::string_view text);
void append(std::string& message, int64_t number);
void append(std::string& message, IntSpan list);
void append(std::string& message, const Shape& shape);
void append(std::string& message, ElementType type);
void append(std::string& message, Opcode opcode);
void append(std::string& message, Attr key);
void append(std::string& message, Operand operand);
void append(std::string& message, Count count);

template <typename... Parts>
std::string phrase(const Parts&... parts) {
  std::string message;
  (append(message, parts), ...);
  return message;
}

}  // namespace hlod::verify
