#include "daemon/reports/groups.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "daemon/reports/scope.h"
#include "support/check.h"

namespace hlod {

Parameter by_option() {
  return {.name = "--by",
          .value_name = "KEY",
          .help = "Add up by line of Python, by op_name scope or by opcode",
          .choices = {"line", "scope", "opcode"}};
}

Groups::Groups(Subject& subject, std::string by, std::vector<std::string> fields)
    : subject_(subject), by_(std::move(by)), fields_(std::move(fields)) {}

Groups::Group Groups::group_of(InstructionId id) const {
  const Module& module = subject_.module();
  if (by_ == "opcode") return {opcode_text(module, id)};
  if (module[id].opcode == Opcode::kParameter && module.parent(id) == module.entry()) {
    return {"(arguments)"};
  }
  if (by_ == "line") {
    const std::optional<SourceFrame>& source = subject_.attribution().source_of(id);
    return {source ? absl::StrCat(source->file, ":", source->line) : "(unknown)", source};
  }
  const std::string op_name = subject_.attribution().op_name_of(id);
  if (op_name.empty()) return {"(unknown)"};
  const auto [path, phase] = scope_of(op_name);
  return {.name = phase.empty() ? path : absl::StrCat(path, " (", std::string(phase), ")"),
          .phase = phase};
}

void Groups::add(InstructionId id, int64_t amount, std::optional<Opcode> opcode) {
  add(opcode && by_ == "opcode" ? Group{std::string(name_of(*opcode))} : group_of(id),
      {&amount, 1});
}

void Groups::add(const Group& found, std::span<const int64_t> amounts) {
  HLOD_DCHECK(amounts.size() == fields_.size());
  Group& group = groups_.try_emplace(found.name, found).first->second;
  group.amounts.resize(amounts.size());
  for (size_t i = 0; i < amounts.size(); ++i)
    group.amounts[i] = add_bytes(group.amounts[i], amounts[i]);
}

std::vector<Groups::Group> Groups::largest_first() const {
  std::vector<Group> groups;
  for (const auto& [name, group] : groups_) groups.push_back(group);
  std::ranges::sort(groups, [](const Group& a, const Group& b) {
    return std::tie(b.amounts, a.name) < std::tie(a.amounts, b.name);
  });
  return groups;
}

Json Groups::json() const {
  Json::Array groups;
  for (const Group& group : largest_first()) {
    Json& json = groups.emplace_back().set("name", group.name);
    for (size_t i = 0; i < fields_.size(); ++i) json.set(fields_[i], group.amounts[i]);
    if (group.source) json.set("source", source_json(*group.source));
    if (!group.phase.empty()) json.set("phase", group.phase);
  }
  return groups;
}

Section Groups::section(size_t top, Quantity quantity,
                        const std::function<std::string(const Group&)>& detail) const {
  const auto describe = [&](const Group& group) {
    return Section::Row{.text = detail ? group.name + "  " + detail(group) : group.name,
                        .notes = {subject_.source_text(group.source)}};
  };
  return {"By " + by_ + ":", top_rows(
                                 largest_first(), top, quantity,
                                 [](const Group& group) { return group.amounts[0]; }, describe)};
}

}  // namespace hlod
