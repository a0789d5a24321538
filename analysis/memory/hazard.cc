#include "analysis/memory/hazard.h"

#include <absl/strings/str_cat.h>

#include <array>

namespace hlod {

std::string_view name_of(Hazard::Kind kind) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"layout", "read-only", "still-needed", "unordered", "held-twice", "shared-computation"});
  return kNames[kind];
}

std::string explain(const Module& module, const Hazard& hazard) {
  const auto name = [&](InstructionId id) { return id ? module[id].name.str() : ""; };
  const InstructionId definer = hazard.value.instruction;
  const std::string value =
      hazard.value.node == 0 ? name(definer) : position_text(module, hazard.value);
  const std::string writer = name(hazard.writer), reader = name(hazard.reader);
  switch (hazard.kind) {
    case Hazard::kLayout:
      return absl::StrCat(value, " is ", Part::at(module, hazard.value).shape().text(), ", and ",
                          hazard.writer ? writer : "entry_computation_layout",
                          " expects another layout");
    case Hazard::kReadOnly:
      return absl::StrCat(
          value, " is ", module[definer].opcode == Opcode::kConstant ? "a constant" : "not donated",
          ", and without a copy ", writer, " would write over it or return it");
    case Hazard::kStillNeeded:
      if (hazard.reader == hazard.writer) {
        return absl::StrCat(writer, " writes over ", value, " while it still needs it");
      }
      return absl::StrCat(reader, " needs ", value, " after ", writer, " has written over it");
    case Hazard::kUnordered:
      return absl::StrCat(writer, " writes over ", value, ", and nothing makes ", reader,
                          " run first");
    case Hazard::kHeldTwice:
      return absl::StrCat(value, " shares its buffer with another array of ", writer);
    case Hazard::kSharedComputation:
      return absl::StrCat(writer, " and ", reader, " would share the buffers of ",
                          module[module.parent(definer)].name);
  }
  return {};
}

}  // namespace hlod
