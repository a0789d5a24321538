#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/core/attribute.h"
#include "ir/core/ids.h"

namespace hlod {

// Numbered as in LSP.
enum class Severity : uint8_t { kError = 1, kWarning = 2, kInformation = 3, kHint = 4 };

// What an error puts in doubt, so that a report which does not depend on it can still run.
enum class Impact : uint8_t {
  kDataflow,    // Which values exist, their shapes, or where they go. Every report depends on it.
  kArithmetic,  // What one operation computes from its operands.
  kDevices,     // Which devices take part: shardings, replica groups and channels.
};

// Byte offsets into a document.
struct Span {
  size_t begin = 0, end = 0;
  friend auto operator<=>(const Span&, const Span&) = default;
};

struct TextEdit {
  Span span;
  std::string text;
  friend auto operator<=>(const TextEdit&, const TextEdit&) = default;
};

// A part of a module, for code that knows no text. A Document turns it into a Span.
struct Anchor {
  enum Part : uint8_t { kName, kShape, kOpcode, kOperand, kAttribute };

  InstructionId instruction;  // If none: the name of `computation`, or else the module's header.
  Part part = kName;
  uint32_t operand = 0;             // For kOperand.
  Attr attribute = Attr::kUnknown;  // For kAttribute.
  ComputationId computation;
};

// `Where` is an Anchor or a Span.
template <typename Where>
struct BasicDiagnostic {
  struct Related {
    Where where;
    std::string message;
    friend auto operator<=>(const Related&, const Related&) = default;
  };

  Where where;
  Severity severity = Severity::kError;
  std::string code;  // Names the kind, such as "shape-mismatch". Programs may rely on it.
  std::string message;
  std::vector<Related> related;
  std::optional<std::string> fix;  // Text to put in place of `where`.
  Impact impact = Impact::kDataflow;
  friend auto operator<=>(const BasicDiagnostic&, const BasicDiagnostic&) = default;
};

using Fault = BasicDiagnostic<Anchor>;
using Diagnostic = BasicDiagnostic<Span>;

}  // namespace hlod
