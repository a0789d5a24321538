#include "daemon/lsp/signatures.h"

#include <absl/strings/str_split.h>

namespace hlod {
namespace {

std::vector<std::string> operand_names(Opcode opcode) {
  if (opcode == Opcode::kConstant) return {"literal"};
  if (opcode == Opcode::kParameter) return {"number"};
  return absl::StrSplit(std::string(info(opcode).operands), absl::ByAnyChar(" ?"),
                        absl::SkipEmpty());
}

void add_part(OpcodeSignature& signature, std::string_view part) {
  signature.parts.push_back({signature.label.size(), signature.label.size() + part.size()});
  signature.label += part;
}

}  // namespace

OpcodeSignature signature_of(Opcode opcode, std::string_view spelling) {
  OpcodeSignature signature{std::string(spelling) + "("};
  for (const std::string& name : operand_names(opcode)) {
    if (signature.operand_count > 0) signature.label += ", ";
    add_part(signature, name);
    signature.is_variadic = signature.is_variadic || name.ends_with("...");
    ++signature.operand_count;
  }
  signature.label += ")";
  for (const AttributeRule& rule : info(opcode).attributes) {
    signature.label += rule.required ? ", " : " [, ";
    add_part(signature, std::string(name_of(rule.key)) + "=");
    if (!rule.required) signature.label += "]";
  }
  return signature;
}

}  // namespace hlod
