#include "plugins/host/api/inlining.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <map>
#include <string>
#include <string_view>

#include "analysis/flow/call_graph.h"
#include "ir/core/attribute_views.h"
#include "ir/core/quoting.h"
#include "ir/syntax/attribute_parser.h"
#include "plugins/host/api/markers.h"

namespace hlod {
namespace {

// Each level of calls lengthens a name, so without a limit they would take quadratic space.
constexpr size_t kLongestQualifiedName = 1024;

// Of `metadata` or `frontend_attributes`, with the values as they are written.
using WrittenFields = std::map<std::string, std::string>;

WrittenFields written_fields(const Instruction& instruction, Attr key) {
  WrittenFields fields;
  for_each_field(
      instruction.attributes.text(key),
      [&](std::string_view name, std::string_view value) { fields.emplace(name, value); });
  return fields;
}

void set_written_fields(Instruction& instruction, Attr key, const WrittenFields& fields) {
  const std::string list = absl::StrJoin(fields, ",", absl::PairFormatter("="));
  instruction.attributes.set(parse_attribute(absl::StrCat("{", list, "}"), key));
}

// JAX may have written the prefix already.
std::string qualified_op_name(std::string_view outer, std::string_view inner) {
  if (outer.ends_with('/')) outer.remove_suffix(1);
  if (inner.empty()) return std::string(outer);
  if (inner.starts_with(outer) || outer.size() + inner.size() >= kLongestQualifiedName) {
    return std::string(inner);
  }
  return std::string(outer).append(inner.starts_with('/') ? "" : "/").append(inner);
}

// `{"c"}` on the call and `{"n" {0}}` within give `{"c/n" {0}}`, as in XLA.
void inherit_origin(Instruction& inlined, const Instruction& call) {
  const std::string_view outer = call.attributes.text(Attr::kOrigin);
  std::string_view rest = inlined.attributes.text(Attr::kOrigin);
  const size_t name = outer.find('"');
  if (name == std::string_view::npos || rest.empty()) return;
  const std::string_view prefix = outer.substr(name, quoted_length(outer.substr(name)) - 1);
  if (prefix.size() >= kLongestQualifiedName) return inlined.attributes.erase(Attr::kOrigin);
  std::string origin;
  for (size_t open = 0; (open = rest.find('"')) != std::string_view::npos;) {
    const size_t length = quoted_length(rest.substr(open));
    origin.append(rest.substr(0, open)).append(prefix).append("/");
    origin.append(rest.substr(open + 1, length - 1));
    rest.remove_prefix(open + length);
  }
  inlined.attributes.set(parse_attribute(origin.append(rest), Attr::kOrigin));
}

void inherit_frontend_attributes(Instruction& inlined, const Instruction& call) {
  WrittenFields inherited = written_fields(call, Attr::kFrontendAttributes);
  std::erase_if(inherited,
                [](const auto& field) { return !is_inherited_by_inlining(field.first); });
  // A call cannot be fused, but hands the attributes on when it is inlined in its turn.
  const bool can_use_them = inlined.opcode == Opcode::kCall ||
                            (!is_control_flow(inlined.opcode) && !has_side_effect(inlined) &&
                             inlined.opcode != Opcode::kDomain);
  if (inherited.empty() || !can_use_them) return;
  WrittenFields fields = written_fields(inlined, Attr::kFrontendAttributes);
  fields.merge(inherited);
  set_written_fields(inlined, Attr::kFrontendAttributes, fields);
}

}  // namespace

void inherit_metadata(Instruction& inlined, const Instruction& call) {
  const WrittenFields outer = written_fields(call, Attr::kMetadata);
  if (outer.empty()) return;
  const WrittenFields own = written_fields(inlined, Attr::kMetadata);
  WrittenFields fields = own;
  if (const auto name = field_of(call.attributes, Attr::kMetadata, "op_name")) {
    const auto inner = field_of(inlined.attributes, Attr::kMetadata, "op_name");
    fields["op_name"] = quote(qualified_op_name(*name, inner.value_or("")));
  }
  if (!own.contains("stack_frame_id") && !own.contains("source_file")) {
    for (const auto& field : outer) {
      if (field.first == "stack_frame_id" || field.first.starts_with("source_"))
        fields.insert(field);
    }
  }
  if (fields != own) set_written_fields(inlined, Attr::kMetadata, fields);
}

void inherit_from_call(Instruction& inlined, const Instruction& call) {
  inherit_metadata(inlined, call);
  inherit_origin(inlined, call);
  inherit_frontend_attributes(inlined, call);
}

}  // namespace hlod
