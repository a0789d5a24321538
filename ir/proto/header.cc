#include "ir/proto/header.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>
#include <vector>

#include "ir/proto/recovery_table.h"
#include "ir/proto/schema.h"
#include "ir/proto/unknowns.h"
#include "ir/proto/values.h"
#include "ir/syntax/attribute_parser.h"
#include "ir/syntax/characters.h"
#include "ir/syntax/cursor.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

constexpr int kTableEntries = 1;  // Of the aliases, and of the donors.
constexpr int kAliasKind = 4, kMayAlias = 1, kMustAlias = 2;
struct DonorProto {
  static constexpr int kParameter = 1, kIndex = 2;
};
struct DeviceAssignmentProto {
  static constexpr int kReplicas = 1, kPartitions = 2;
};
struct DebugProto {
  static constexpr int kArray = 1, kAttributes = 2;
  static constexpr int kLogMode = 1, kCallbackId = 2, kOpId = 3, kPartitioned = 4;
  static constexpr auto kLogModes =
      std::to_array<std::string_view>({"none", "default", "fusion_debugger"});
};
// clang-format off
struct StackFramesProto {
  static constexpr int kFileNames = 1, kFunctionNames = 2, kLocations = 3, kFrames = 4;
  static constexpr int kFileId = 1, kFunctionId = 2, kLine = 3, kColumn = 4, kEndLine = 5,
      kEndColumn = 6;
  static constexpr int kLocationId = 1, kParentId = 2;
};
// clang-format on

// XLA keeps these in the module's configuration, which is no part of an HloModuleProto.
constexpr auto kConfigurationKeys = std::to_array<std::string_view>(
    {"alias_passthrough_params", "allow_spmd_sharding_propagation_to_parameters",
     "allow_spmd_sharding_propagation_to_output", "replica_count", "num_partitions"});

std::string debug_entry_text(Message entry) {
  const auto append = [](std::string* out, Message attributes) {
    std::vector<std::string> parts;
    const auto mode = static_cast<size_t>(attributes.integer(DebugProto::kLogMode));
    if (mode > 0 && mode < DebugProto::kLogModes.size()) {
      parts.push_back(absl::StrFormat("log_mode=%s", DebugProto::kLogModes[mode]));
    }
    if (const int64_t id = attributes.integer(DebugProto::kCallbackId)) {
      parts.push_back(absl::StrCat("callback_id=", id));
    }
    if (attributes.flag(DebugProto::kPartitioned)) parts.emplace_back("partitioned=true");
    if (const int64_t id = attributes.integer(DebugProto::kOpId)) {
      parts.push_back(absl::StrCat("op_id=", id));
    }
    *out += "{" + absl::StrJoin(parts, ",") + "}";
  };
  return absl::StrCat("  ", original_array_text(entry.message(DebugProto::kArray)), ":(",
                      absl::StrJoin(entry.messages(DebugProto::kAttributes), ",", append), ")");
}

MessageWriter encode_debug_attributes(std::string_view text) {
  MessageWriter out;
  for (const auto& [key, value] : fields_of(text)) {
    const auto* mode = std::ranges::find(DebugProto::kLogModes, value);
    if (key == "log_mode" && mode != DebugProto::kLogModes.end()) {
      out.set(DebugProto::kLogMode, mode - DebugProto::kLogModes.begin());
    } else if (key == "partitioned") {
      out.set(DebugProto::kPartitioned, value == "true" ? 1 : 0);
    } else if (key == "callback_id" || key == "op_id") {
      out.set(key == "op_id" ? DebugProto::kOpId : DebugProto::kCallbackId,
              Cursor(value).integer());
    } else {
      throw NoProtoForm("the debug attribute", absl::StrFormat("%s=%s", key, value));
    }
  }
  return out;
}

void write_debug_table(MessageWriter& out, std::string_view text) {
  Cursor cursor(text);
  cursor.list('{', '}', [&] {
    MessageWriter entry;
    entry.add(DebugProto::kArray, encode_original_array(cursor));
    cursor.expect(':');
    cursor.list('(', ')', [&] {
      entry.add(DebugProto::kAttributes, encode_debug_attributes(cursor.bracketed()));
    });
    out.add(ModuleProto::kDebugAttributes, entry);
  });
}

// In the order in which they print.
void read_other_attributes(Message module, ModuleHeader& header) {
  auto& others = header.other_attributes;
  const Message devices = module.message(ModuleProto::kDeviceAssignment);
  if (const int64_t count = devices.integer(DeviceAssignmentProto::kReplicas); count > 1) {
    others.emplace_back("replica_count", absl::StrCat(count));
  }
  if (const int64_t count = devices.integer(DeviceAssignmentProto::kPartitions); count > 1) {
    others.emplace_back("num_partitions", absl::StrCat(count));
  }
  if (const std::string map = dictionary_text(module.message(ModuleProto::kFrontendAttributes));
      map != "{}") {
    others.emplace_back("frontend_attributes",
                        parse_attribute(map, Attr::kFrontendAttributes).text());
  }
  if (const Message table = module.message(ModuleProto::kOriginRecoveryTable);
      !table.encoded().empty()) {
    others.emplace_back(kRecoveryTableKey, recovery_table_text(table));
  }
  std::vector<std::string> entries;
  for (const Message entry : module.messages(ModuleProto::kDebugAttributes)) {
    entries.push_back(debug_entry_text(entry));
  }
  if (entries.empty()) return;
  others.emplace_back("debug_attributes", "{\n" + absl::StrJoin(entries, ",\n") + "\n}");
}

Signature entry_signature(const Module& module) {
  if (module.header().entry_layout) return *module.header().entry_layout;
  Signature signature{.result = module[module[module.entry()].root].shape};
  for (const InstructionId id : module.parameters(module.entry())) {
    signature.parameters.push_back(module[id].shape);
  }
  return signature;
}

MessageWriter encode_stack_frames(const StackFrameTables& tables) {
  using Table = StackFramesProto;
  MessageWriter out;
  for (const std::string& name : tables.file_names) out.add(Table::kFileNames, name);
  for (const std::string& name : tables.function_names) out.add(Table::kFunctionNames, name);
  for (const StackFrameTables::Location& at : tables.locations) {
    out.add(Table::kLocations, MessageWriter()
                                   .set(Table::kFileId, at.file_name_id)
                                   .set(Table::kFunctionId, at.function_name_id)
                                   .set(Table::kLine, at.line)
                                   .set(Table::kColumn, at.column)
                                   .set(Table::kEndLine, at.end_line)
                                   .set(Table::kEndColumn, at.end_column));
  }
  for (const StackFrameTables::Frame& frame : tables.frames) {
    // The first frame has no parent, which shows whether the text counts parents one too high.
    const int64_t shift = tables.frames.front().parent_frame_id == 1 ? 1 : 0;
    out.add(Table::kFrames,
            MessageWriter()
                .set(Table::kLocationId, frame.file_location_id)
                .set(Table::kParentId, std::max(frame.parent_frame_id, shift) - shift));
  }
  return out;
}

}  // namespace

bool is_valid_name(std::string_view name) {
  return !name.empty() && is_name_start(name[0]) && find_name_end(name, 0) == name.size();
}

std::string valid_name(std::string_view name) {
  std::string valid(name.empty() ? "_" : name);
  std::ranges::replace_if(
      valid, [](char c) { return !is_name_part(c); }, '_');
  if (!is_name_start(valid[0])) valid[0] = '_';
  return valid;
}

ModuleHeader read_header(Message module, ShapeReader& shapes) {
  ModuleHeader header{.name = valid_name(module.bytes(ModuleProto::kName)),
                      .is_scheduled = module.has(ModuleProto::kSchedule)};
  header.entry_layout = shapes.read_signature(module.message(ModuleProto::kProgramShape));
  for (const Message entry : module.message(ModuleProto::kAliases).messages(kTableEntries)) {
    header.input_output_aliases.emplace_back(read_alias(entry)).must_alias =
        entry.integer(kAliasKind) == kMustAlias;
  }
  std::ranges::stable_sort(header.input_output_aliases, {}, &OutputAlias::output_index);
  std::vector<BufferDonor>& donors = header.buffer_donors;
  for (const Message entry : module.message(ModuleProto::kBufferDonors).messages(kTableEntries)) {
    donors.push_back({entry.integer(DonorProto::kParameter), entry.integers(DonorProto::kIndex)});
  }
  std::ranges::sort(donors, {},
                    [](const BufferDonor& d) { return std::tie(d.parameter, d.index); });
  read_other_attributes(module, header);
  return header;
}

StackFrameTables read_stack_frames(Message module) {
  using Table = StackFramesProto;
  const Message index = module.message(ModuleProto::kStackFrames);
  StackFrameTables tables;
  for (const Message name : index.messages(Table::kFileNames)) {
    tables.file_names.emplace_back(name.encoded());
  }
  for (const Message name : index.messages(Table::kFunctionNames)) {
    tables.function_names.emplace_back(name.encoded());
  }
  for (const Message at : index.messages(Table::kLocations)) {
    tables.locations.push_back({.file_name_id = at.integer(Table::kFileId),
                                .function_name_id = at.integer(Table::kFunctionId),
                                .line = at.integer(Table::kLine),
                                .end_line = at.integer(Table::kEndLine),
                                .column = at.integer(Table::kColumn),
                                .end_column = at.integer(Table::kEndColumn)});
  }
  for (const Message frame : index.messages(Table::kFrames)) {
    // XLA prints each parent one too high, and the tables are kept as it prints them.
    const int64_t parent = static_cast<int32_t>(frame.integer(Table::kParentId));
    tables.frames.push_back({frame.integer(Table::kLocationId), parent + 1});
  }
  return tables;
}

void write_header(MessageWriter& out, const Module& module, ShapeWriter& shapes) {
  const ModuleHeader& header = module.header();
  const Signature signature = entry_signature(module);
  std::vector<std::string> names;
  while (names.size() < signature.parameters.size()) {
    names.push_back(absl::StrCat("p", names.size()));
  }
  out.add(ModuleProto::kProgramShape, shapes.encode(signature, names));

  MessageWriter aliases;
  for (const OutputAlias& alias : header.input_output_aliases) {
    aliases.add(kTableEntries,
                encode_alias(alias).set(kAliasKind, alias.must_alias ? kMustAlias : kMayAlias));
  }
  MessageWriter donors;
  for (const BufferDonor& donor : header.buffer_donors) {
    donors.add(kTableEntries, MessageWriter()
                                  .set(DonorProto::kParameter, donor.parameter)
                                  .set_integers(DonorProto::kIndex, donor.index));
  }
  out.set(ModuleProto::kAliases, aliases.encoded())
      .set(ModuleProto::kStackFrames, encode_stack_frames(module.stack_frames()).encoded())
      .set(ModuleProto::kBufferDonors, donors.encoded());

  for (const auto& [key, value] : header.other_attributes) {
    if (key == "frontend_attributes") {
      out.add(ModuleProto::kFrontendAttributes, encode_dictionary(value));
    } else if (key == "debug_attributes") {
      write_debug_table(out, value);
    } else if (key != kRecoveryTableKey && std::ranges::count(kConfigurationKeys, key) == 0) {
      throw NoProtoForm("the module's attribute", key);
    }
  }
}

}  // namespace hlod::proto
