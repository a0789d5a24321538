#include "tests/support/awkward_modules.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <vector>

namespace hlod::test {
namespace {

using absl::StrAppend;
using absl::StrCat;

constexpr const char* kEntry = "ENTRY main {\n  v0 = f32[4] parameter(0)\n";

std::string state_shape(int width) {
  return StrCat("(", absl::StrJoin(std::vector<std::string>(width, "f32[4]"), ", "), ")");
}

// Defines `e0`, `e1` and so on, and returns their tuple.
std::string append_elements(std::string& text, int width) {
  std::vector<std::string> names;
  for (int i = 0; i < width; ++i) {
    StrAppend(&text, "  ", names.emplace_back(StrCat("e", i)), " = f32[4] negate(v0)\n");
  }
  return StrCat(state_shape(width), " tuple(", absl::StrJoin(names, ", "), ")\n");
}

}  // namespace

std::string chain_module(int length, const std::string& opcode) {
  std::string text = StrCat("HloModule chain\n", kEntry);
  for (int i = 1; i <= length; ++i) {
    StrAppend(&text, i == length ? "  ROOT v" : "  v", i, " = f32[4] ", opcode, "(v", i - 1, ")\n");
  }
  return text + "}\n";
}

std::string many_users_module(int users) {
  std::string text = StrCat("HloModule users\n", kEntry, "  hub = f32[4] negate(v0)\n");
  for (int i = 0; i < users; ++i) StrAppend(&text, "  u", i, " = f32[4] bitcast(hub)\n");
  return text + "  ROOT out = f32[4] negate(hub)\n}\n";
}

std::string wide_tuple_module(int width) {
  std::string text = StrCat("HloModule wide\n", kEntry);
  const std::string tuple = append_elements(text, width);
  return StrCat(text, "  ROOT wide = ", tuple, "}\n");
}

std::string nested_loops_module(int depth, int width) {
  const std::string state = state_shape(width);
  const auto open = [&](const char* role, int level) {
    return StrCat(role, level, " {\n  ", role, "_state", level, " = ", state, " parameter(0)\n");
  };
  std::string text = "HloModule loops\n" + open("body", 0);
  std::vector<std::string> results;
  for (int i = 0; i < width; ++i) {
    StrAppend(&text, "  g", i, " = f32[4] get-tuple-element(body_state0), index=", i, "\n");
    if (i % 2 == 0) StrAppend(&text, "  n", i, " = f32[4] negate(g", i, ")\n");
    results.push_back(StrCat(i % 2 == 0 ? "n" : "g", i));
  }
  StrAppend(&text, "  ROOT next = ", state, " tuple(", absl::StrJoin(results, ", "), ")\n}\n");
  for (int level = 0; level < depth; ++level) {
    StrAppend(&text, open("test", level), "  ROOT go", level, " = pred[] constant(false)\n}\n");
    std::string initial = StrCat("body_state", level + 1);
    if (level + 1 < depth) {
      text += open("body", level + 1);
    } else {
      text += kEntry;
      const std::string tuple = append_elements(text, width);
      StrAppend(&text, "  ", initial = "start", " = ", tuple);
    }
    StrAppend(&text, "  ROOT loop", level, " = ", state, " while(", initial, "), condition=test",
              level, ", body=body", level, "\n}\n");
  }
  return text;
}

std::string many_callers_module(int callers) {
  std::string text =
      StrCat("HloModule callers\nshared {\n  ROOT given = f32[4] parameter(0)\n}\n", kEntry);
  for (int i = 0; i < callers; ++i) {
    StrAppend(&text, "  a", i, " = f32[4] negate(v0)\n");
    StrAppend(&text, "  c", i, " = f32[4] call(a", i, "), to_apply=shared\n");
  }
  return text + "  ROOT out = f32[4] negate(c0)\n}\n";
}

}  // namespace hlod::test
