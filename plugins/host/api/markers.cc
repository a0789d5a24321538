#include "plugins/host/api/markers.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "ir/core/attribute_views.h"

namespace hlod {
namespace markers {
namespace {

using enum PassAction;

enum Form : uint8_t {
  kTarget,  // Of a custom call.
  kTargetPrefix,
  kKey,          // Of a frontend attribute with any value.
  kSwitch,       // Of one that is true.
  kKeyAndValue,  // `key=value`
  kCalleeName,   // A part of it.
};

constexpr uint32_t bits(auto... actions) { return ((1U << static_cast<int>(actions)) | ...); }

constexpr uint32_t kPinsTheLoop = bits(kHoist, kHoistSiblings);
constexpr uint32_t kOwnsABuffer = bits(kMerge, kHoist);
constexpr uint32_t kStays = bits(kRemove, kMerge, kRewrite);
constexpr uint32_t kInherited = 1U << 31;  // No action: inlining passes the attribute on.

struct Marker {
  Form form;
  std::string_view name;
  uint32_t forbids;
  std::string_view reason;
};

constexpr std::string_view kBoundsRegion = "it bounds a region of manual sharding";
constexpr std::string_view kPlacesData = "it says in which memory a value lies at that point";
constexpr std::string_view kAllocates = "each such call has a buffer of its own";
constexpr std::string_view kMarkedToStay = "it is marked to stay";
constexpr std::string_view kNotInlineable = "it is not inlineable";
constexpr std::string_view kFusesTogether = "it is marked to be fused with its neighbours";

constexpr auto kMarkers = std::to_array<Marker>({
    {kTarget, "Sharding", bits(kRemove, kHoistAlone), "it gives its operand a sharding"},
    {kTarget, "LayoutConstraint", bits(kHoistAlone), "it gives its operand a layout"},
    {kTargetPrefix, "SPMD", kPinsTheLoop, kBoundsRegion},
    {kTargetPrefix, "xla.sdy.", kPinsTheLoop | bits(kMerge), "Shardy will read it where it stands"},
    {kTarget, "MoveToHost", kPinsTheLoop, kPlacesData},
    {kTarget, "MoveToDevice", kPinsTheLoop, kPlacesData},
    {kTargetPrefix, "PinToDevice", kPinsTheLoop, kPlacesData},
    {kTarget, "annotate_device_placement", kPinsTheLoop, kPlacesData},
    {kTarget, "AllocateBuffer", kOwnsABuffer, kAllocates},
    {kTarget, "CreateBuffer", kOwnsABuffer, kAllocates},
    {kTarget, "Pin", kOwnsABuffer, kAllocates},
    {kTarget, "Unpin", kOwnsABuffer, kAllocates},

    {kKey, "MUST_FUSE", bits(kMerge, kHoist) | kInherited, kFusesTogether},
    {kKey, "MAXIMAL_FUSE", kInherited, {}},
    {kKey, "mosaic_fusion_group", bits(kHoist) | kInherited, kFusesTogether},
    {kKeyAndValue, "inlineable=false", bits(kInline), kNotInlineable},
    {kKeyAndValue, "inlineable=xla_late", bits(kInline), kNotInlineable},
    {kSwitch, "xla_cpu_small_call", bits(kInline), "the CPU backend compiles it as one kernel"},
    {kKey, "_xla_compute_type", bits(kRewrite, kHoist, kInline), "it says where it runs"},
    {kKey, "_xla_stream_annotation", bits(kRewrite, kHoist, kInline), "it has its own stream"},
    {kKey, "_scheduling_group_id", bits(kHoist, kInline), "it belongs to a scheduling group"},
    {kKey, "_xla_disable_loop_instr_hoisting", bits(kHoistFrom), "hoisting is switched off for it"},
    {kSwitch, "xla_disable_while_loop_dce", kStays, kMarkedToStay},
    {kSwitch, "xla.disable_while_loop_dce", kStays, kMarkedToStay},
    {kSwitch, "xla_preserve_tuple_indices", kStays, kMarkedToStay},
    {kSwitch, "xla.preserve_tuple_indices", kStays, kMarkedToStay},

    {kCalleeName, "shmap_body", bits(kInline), kBoundsRegion},
    {kCalleeName, "xla.sdy.manual_computation_body", bits(kInline), kBoundsRegion},
});
// It lifts the rule that custom calls without operands are never merged.
constexpr std::string_view kMergeableWithoutOperands = "_xla_cse_safe_zero_operand";

std::optional<std::string> frontend_value(const Instruction& instruction, std::string_view key) {
  return field_of(instruction.attributes, Attr::kFrontendAttributes, key);
}

bool carries(const Module& module, const Instruction& instruction, const Marker& marker) {
  std::string_view target = instruction.attributes.text(Attr::kCustomCallTarget);
  if (target.size() >= 2) target = target.substr(1, target.size() - 2);
  switch (marker.form) {
    case kTarget:
      return target == marker.name;
    case kTargetPrefix:
      return target.starts_with(marker.name);
    case kKey:
      return frontend_value(instruction, marker.name).has_value();
    case kSwitch: {
      const std::string value =
          absl::AsciiStrToLower(frontend_value(instruction, marker.name).value_or(""));
      return value == "true" || value == "1";
    }
    case kKeyAndValue: {
      const size_t equals = marker.name.find('=');
      return frontend_value(instruction, marker.name.substr(0, equals)) ==
             marker.name.substr(equals + 1);
    }
    case kCalleeName:
      return instruction.opcode == Opcode::kCall &&
             module[instruction.callees[0]].name.find(marker.name) != std::string::npos;
  }
  return false;
}

// An annotation is of no use once it is all that reads a computed value.
bool annotates_nothing(const Module& module, const Instruction& instruction) {
  return instruction.opcode == Opcode::kCustomCall &&
         std::ranges::all_of(instruction.operands, [&](InstructionId operand) {
           return module.uses(operand).size() == 1 && !module.is_root(operand) &&
                  module[operand].opcode != Opcode::kParameter;
         });
}

}  // namespace
}  // namespace markers

std::string_view obstacle_to(PassAction action, const Module& module, InstructionId id) {
  using markers::bits;
  const Instruction& instruction = module[id];
  const Opcode opcode = instruction.opcode;
  if (action != PassAction::kHoistSiblings && has_unknown_parts(instruction)) {
    return "hlod does not know its opcode, its type or one of its attributes";
  }
  if (opcode == Opcode::kDomain &&
      (bits(action) & (markers::kPinsTheLoop | bits(PassAction::kMerge))) != 0) {
    return "it bounds a domain of sharding";
  }
  if (opcode != Opcode::kCustomCall && opcode != Opcode::kCall &&
      !instruction.attributes.has(Attr::kFrontendAttributes)) {
    return {};
  }
  if (action == PassAction::kRemove && markers::annotates_nothing(module, instruction)) return {};
  for (const markers::Marker& marker : markers::kMarkers) {
    if ((marker.forbids & bits(action)) != 0 && carries(module, instruction, marker)) {
      return marker.reason;
    }
  }
  if (action == PassAction::kMerge && opcode == Opcode::kCustomCall &&
      instruction.operands.empty() &&
      !markers::frontend_value(instruction, markers::kMergeableWithoutOperands)) {
    return "a custom call without operands may give another value each time";
  }
  return {};
}

bool is_inherited_by_inlining(std::string_view key) {
  return std::ranges::any_of(markers::kMarkers, [&](const markers::Marker& marker) {
    return (marker.forbids & markers::kInherited) != 0 && marker.name == key;
  });
}

}  // namespace hlod
