// The operands and attributes of the operation that is being typed.
#include <algorithm>

#include "daemon/lsp/features.h"
#include "daemon/lsp/session.h"
#include "daemon/lsp/signatures.h"
#include "daemon/lsp/typing.h"
#include "daemon/lsp/view.h"

namespace hlod {
namespace {

// One past the last if the caret is in none of them.
size_t active_part(const OpcodeSignature& signature, Opcode opcode, const Typing& typing) {
  if (typing.past_operands) {
    const auto& rules = info(opcode).attributes;
    return signature.operand_count +
           (std::ranges::find(rules, typing.attribute, &AttributeRule::key) - rules.begin());
  }
  if (typing.operand < signature.operand_count) return typing.operand;
  return signature.is_variadic ? signature.operand_count - 1 : signature.parts.size();
}

Json signature_help(Call& call) {
  const Caret caret = caret_of(call);
  const Typing typing = typing_at(caret.document(), caret.offset);
  const std::optional<Opcode> opcode = opcode_spelt(typing.opcode);
  const bool is_between_parts = typing.past_operands && typing.slot != Typing::kAttribute &&
                                typing.attribute == Attr::kUnknown;
  if (!opcode || is_between_parts) return nullptr;
  const bool takes_offsets = session_of(call.client())
                                 .supports({"textDocument", "signatureHelp", "signatureInformation",
                                            "parameterInformation", "labelOffsetSupport"});
  const OpcodeSignature signature = signature_of(*opcode, typing.opcode);
  Json::Array parameters;
  for (const auto [begin, end] : signature.parts) {
    parameters.emplace_back().set("label", takes_offsets
                                               ? Json(Json::Array{begin, end})
                                               : Json(signature.label.substr(begin, end - begin)));
  }
  const Json only = Json::Object{{"label", signature.label}, {"parameters", parameters}};
  return Json::Object{{"signatures", Json::Array{only}},
                      {"activeSignature", 0},
                      {"activeParameter", active_part(signature, *opcode, typing)}};
}

}  // namespace

Feature signature_help_feature() {
  return {{{"textDocument/signatureHelp", signature_help}},
          {{"signatureHelpProvider", Json::Object{{"triggerCharacters", Json::Array{"(", ","}}}}}};
}

}  // namespace hlod
