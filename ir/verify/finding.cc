#include "ir/verify/finding.h"

#include <array>

#include "ir/verify/shape_match.h"

namespace hlod::verify {
namespace {

constexpr auto kCodeNames = std::to_array<std::string_view>({
    "shape-mismatch",      "operand-count",    "operand-shape",
    "element-type",        "out-of-range",     "invalid-attribute",
    "callee-signature",    "parameter-number", "entry-layout",
    "invalid-alias",       "unpaired",         "channel",
    "replica-groups",      "sharding",         "stray-instruction",
    "shared-fusion",       "execution-thread", "buffer-use",
    "unbounded-dimension", "not-contiguous",   "legacy-form",
});
static_assert(kCodeNames.size() == static_cast<size_t>(Code::kLegacyForm) + 1);

}  // namespace

Finding::Finding(Anchor where, Code code, std::string message) : code(code) {
  fault.where = where;
  fault.severity = code == Code::kLegacyForm ? Severity::kWarning : Severity::kError;
  fault.code = kCodeNames[static_cast<size_t>(code)];
  fault.message = std::move(message);
}

Anchor anchor_at(InstructionId id, Anchor::Part part) {
  Anchor anchor;
  anchor.instruction = id;
  anchor.part = part;
  return anchor;
}

Anchor anchor_at(ComputationId id) {
  Anchor anchor;
  anchor.computation = id;
  return anchor;
}

void append(std::string& message, std::string_view text) { message += text; }
void append(std::string& message, int64_t number) { message += std::to_string(number); }
void append(std::string& message, IntSpan list) { message += index_text(list); }
void append(std::string& message, const Shape& shape) { message += brief_text(shape); }
void append(std::string& message, ElementType type) { message += name_of(type); }
void append(std::string& message, Opcode opcode) { message += name_of(opcode); }
void append(std::string& message, Attr key) { message += name_of(key); }
void append(std::string& message, Operand operand) {
  message += phrase("operand ", operand.number);
}
void append(std::string& message, Count count) {
  message += phrase(count.number, " ", count.noun, count.number == 1 ? "" : "s");
}

}  // namespace hlod::verify
