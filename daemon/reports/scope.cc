#include "daemon/reports/scope.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <vector>

namespace hlod {
namespace {

// What JAX adds for its own constructs.
constexpr auto kStructuralScopes = std::to_array<std::string_view>(
    {"checkpoint", "closed_call", "cond", "custom_jvp_call", "custom_vjp_call", "remat",
     "rematted_computation", "shard_map", "while"});

// Where XLA merges instructions, it writes `a;b` or `common/(a:b)`. The first stands for both.
std::vector<std::string_view> components_of(std::string_view name) {
  std::vector<std::string_view> components;
  size_t begin = 0, end = 0;
  bool is_merged = false;
  for (int depth = 0; end < name.size(); ++end) {
    const char c = name[end];
    if (depth == 0 && (c == ';' || (is_merged && (c == ':' || c == ')')))) break;
    if (c == '(' && end == begin) {
      is_merged = true;
      ++begin;
    } else if (c == '/' && depth == 0) {
      components.push_back(name.substr(begin, end - begin));
      begin = end + 1;
    } else {
      depth += c == '(' ? 1 : c == ')' && depth > 0 ? -1 : 0;
    }
  }
  components.push_back(name.substr(begin, end - begin));
  return components;
}

bool unwrap(std::string_view& component, std::string_view opening) {
  if (!component.starts_with(opening) || !component.ends_with(')')) return false;
  component = component.substr(opening.size(), component.size() - opening.size() - 1);
  return true;
}

}  // namespace

Scope scope_of(std::string_view op_name) {
  std::vector<std::string_view> components = components_of(op_name);
  std::vector<std::string> path;
  components.pop_back();  // The operation.
  bool is_forward = false, is_backward = false, is_rematerialized = false;
  std::string_view previous;
  for (std::string_view component : components) {
    // The compiled function itself, which older versions of JAX follow with `jit(main)`.
    const bool is_function =
        component == "jit(main)" ||
        (previous.empty() && (component.starts_with("jit(") || component.starts_with("pjit(")));
    const bool is_loop_part = previous == "while" && component == "body";
    const bool is_branch = previous == "cond" && component.starts_with("branch_");
    previous = component;
    if (is_function || is_loop_part || is_branch) continue;
    const size_t written = component.size();
    for (bool is_wrapped = true; is_wrapped;) {
      const bool transposed = unwrap(component, "transpose("),
                 linearized = unwrap(component, "jvp(");
      is_backward |= transposed;
      is_forward |= linearized;
      is_wrapped = transposed || linearized || unwrap(component, "vmap(");
    }
    is_rematerialized |= component == "rematted_computation";
    // Under a checkpoint, the backward pass repeats the whole path of the forward one.
    if (component.size() < written && !path.empty() && path.front() == component) path.clear();
    if (!component.empty() && std::ranges::count(kStructuralScopes, component) == 0)
      path.emplace_back(component);
  }
  Scope scope{path.empty() ? "(top level)" : absl::StrJoin(path, "/")};
  if (is_forward) scope.phase = "forward";
  if (is_backward) scope.phase = "backward";
  if (is_rematerialized) scope.phase = "rematerialized";
  return scope;
}

}  // namespace hlod
