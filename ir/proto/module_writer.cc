// A part that was read from a protobuf is written by a three-way merge: the part as it was read and
// as it is now are both encoded, and the fields that differ replace those of the original bytes.
#include "ir/proto/module_writer.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "ir/proto/attribute_writer.h"
#include "ir/proto/header.h"
#include "ir/proto/identities.h"
#include "ir/proto/literals.h"
#include "ir/proto/module_reader.h"
#include "ir/proto/recovery_table.h"
#include "ir/proto/schema.h"
#include "ir/proto/shapes.h"
#include "ir/proto/wire.h"
#include "ir/syntax/literal_text.h"
#include "support/check.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

// Fields that are other ways to give the same value, and must go when that changes.
void drop_alternatives(FieldPatch& patch) {
  using In = InstructionProto;
  static constexpr auto kAlternatives = std::to_array<std::array<int, 4>>({
      {In::kBackendConfig, In::kBackendConfigPayload},
      {In::kChannelId, In::kAllReduceId},
      {In::kCrossProgramPrefetchIndex, In::kIsCrossProgramPrefetch},
      {In::kPlainReplicaGroups, In::kListedReplicaGroups, In::kIotaReplicaGroups,
       In::kMeshReplicaGroups},
  });
  for (const auto& fields : kAlternatives) {
    if (std::ranges::none_of(fields, [&](int field) { return patch.contains(field); })) continue;
    for (const int field : fields) {
      if (field != 0) patch.try_emplace(field);
    }
  }
}

bool is_fused(const Module& module, ComputationId id) {
  const auto is_fusion = [&](Use use) { return module[use.user].opcode == Opcode::kFusion; };
  return std::ranges::any_of(module.callers(id), is_fusion);
}

std::string_view recovery_table(const Module& module) {
  for (const auto& [key, value] : module.header().other_attributes) {
    if (key == kRecoveryTableKey) return value;
  }
  return "";
}

// Encodes the parts of one module, each without the parts inside it.
class PartEncoder {
 public:
  PartEncoder(const Module& module, const Module& original, const ProtoIndex& index)
      : module_(module), original_(original), index_(index), identities_(module, original, index) {}

  const Identities& identities() const { return identities_; }

  template <typename List>
  Ints ids_of(const List& parts) const {
    Ints ids;
    for (const auto part : parts) ids.push_back(identities_[part].id);
    return ids;
  }

  std::string encode(InstructionId id) {
    using In = InstructionProto;
    const Instruction& instruction = module_[id];
    HLOD_DCHECK(instruction.opcode != Opcode::kPlaceholder);
    MessageWriter out;
    out.set(In::kName, identities_[id].name)
        .set(In::kOpcode, instruction.opcode == Opcode::kOpaque
                              ? instruction.attributes.text(Attr::kOpaqueOpcode)
                              : name_of(instruction.opcode))
        .add(In::kShape, shapes_.encode(instruction.shape))
        .set(In::kParameterNumber, std::max(instruction.parameter_number, 0))
        .set(In::kId, identities_[id].id)
        .set_integers(In::kOperandIds, ids_of(instruction.operands))
        .set_integers(In::kControlPredecessorIds, ids_of(module_.control_predecessors(id)))
        .set_integers(In::kCalleeIds, ids_of(instruction.callees));
    if (instruction.literal) write_literal(out, *instruction.literal);
    attributes_.write(out, module_, id);
    return out.take();
  }

  std::string encode(ComputationId id) {
    const Computation& computation = module_[id];
    Signature signature{.result = module_[computation.root].shape};
    std::vector<std::string> names;
    for (const InstructionId parameter : module_.parameters(id)) {
      signature.parameters.push_back(module_[parameter].shape);
      names.push_back(identities_[parameter].name);
    }
    return MessageWriter()
        .set(ComputationProto::kName, identities_[id].name)
        .add(ComputationProto::kProgramShape, shapes_.encode(signature, names))
        .set(ComputationProto::kId, identities_[id].id)
        .set(ComputationProto::kRootId, identities_[computation.root].id)
        .set(ComputationProto::kIsFusion, is_fused(module_, id) ? 1 : 0)
        .set(ComputationProto::kExecutionThread, computation.execution_thread)
        .take();
  }

  std::string encode_module() {
    const Identity<ComputationId>& entry = identities_[module_.entry()];
    const std::string& name = module_.header().name;
    MessageWriter out;
    out.set(ModuleProto::kName, name.empty() ? "module_" + entry.name : name)
        .set(ModuleProto::kEntryName, entry.name)
        .set(ModuleProto::kEntryId, entry.id);
    if (module_.header().is_scheduled) out.add(ModuleProto::kSchedule, encode_schedule());
    write_header(out, module_, shapes_);
    return out.take();
  }

 private:
  // `{...}` becomes a constant without a value, as in a protobuf from which XLA left it out.
  void write_literal(MessageWriter& out, const Literal& literal) {
    if (!literal.written_text().empty()) return write_literal(out, expand_literal(literal));
    if (!literal.is_elided()) out.add(InstructionProto::kLiteral, encode_literal(literal, shapes_));
  }

  // XLA wants one for each computation but the fused, unless it left a thread unscheduled itself.
  bool has_sequence(ComputationId id) const {
    const ComputationId before = identities_[id].original;
    if (before && original_.header().is_scheduled &&
        is_fused(original_, before) == is_fused(module_, id)) {
      return index_.computations[before.index].has_sequence;
    }
    return !is_fused(module_, id);
  }

  MessageWriter encode_schedule() const {
    MessageWriter out;
    for (const ComputationId id : module_.computations()) {
      if (!has_sequence(id)) continue;
      MessageWriter sequence;
      sequence.set_integers(ScheduleProto::kInstructionIds, ids_of(module_.instructions(id)));
      out.add(
          ScheduleProto::kSequences,
          MessageWriter().add(MapEntry::kKey, identities_[id].id).add(MapEntry::kValue, sequence));
    }
    return out;
  }

  const Module& module_;
  const Module& original_;
  const ProtoIndex& index_;
  Identities identities_;
  ShapeWriter shapes_;
  AttributeWriter attributes_{shapes_};
};

class ModuleWriter {
 public:
  ModuleWriter(const Module& module, const Module& original, const ProtoIndex& index)
      : module_(module),
        original_(original),
        index_(index),
        now_(module, original, index),
        before_(original, original, index) {}

  std::string write(std::string_view original_bytes, const TextEncoder& encode_text) {
    const std::string before = original_bytes.empty() ? "" : before_.encode_module();
    FieldPatch patch = changed_fields(Message(before), Message(now_.encode_module()));
    if (const std::string_view table = recovery_table(module_);
        table != recovery_table(original_)) {
      MessageWriter field;
      if (!table.empty())
        field.add(ModuleProto::kOriginRecoveryTable, encode_recovery_table(table, encode_text));
      patch[ModuleProto::kOriginRecoveryTable] = field.take();
    }
    MessageWriter computations;
    bool keeps_computations = module_.computation_count() == original_.computation_count();
    for (const ComputationId id : module_.computations()) {
      const std::string bytes = write(id);
      const ComputationId was = now_.identities()[id].original;
      keeps_computations =
          keeps_computations && was && bytes == index_.computations[was.index].bytes;
      computations.add(ModuleProto::kComputations, bytes);
    }
    if (!keeps_computations) patch[ModuleProto::kComputations] = computations.take();
    return patched(Message(original_bytes), patch);
  }

 private:
  std::string write(ComputationId id) {
    const ComputationId was = now_.identities()[id].original;
    const std::string before = was ? before_.encode(was) : "";
    FieldPatch patch = changed_fields(Message(before), Message(now_.encode(id)));
    // The original's order need not be the schedule's, and stays if nothing else changes.
    bool keeps_instructions = was && module_.size(id) == original_.size(was);
    MessageWriter instructions;
    for (const InstructionId instruction : module_.instructions(id)) {
      const InstructionId old = now_.identities()[instruction].original;
      if (old && is_unchanged(instruction, old)) {
        instructions.add(ComputationProto::kInstructions, index_.instructions[old.index].bytes);
      } else {
        keeps_instructions = false;
        instructions.add(ComputationProto::kInstructions, write(instruction, old));
      }
    }
    if (!keeps_instructions) patch[ComputationProto::kInstructions] = instructions.take();
    return patched(Message(was ? index_.computations[was.index].bytes : ""), patch);
  }

  std::string write(InstructionId id, InstructionId old) {
    try {
      std::string now = now_.encode(id);
      if (!old || module_[id].opcode != original_[old].opcode) return now;
      FieldPatch patch = changed_fields(Message(before_.encode(old)), Message(now));
      drop_alternatives(patch);
      if (module_[id].literal && keeps_value(id, old)) patch.erase(InstructionProto::kLiteral);
      return patched(Message(index_.instructions[old.index].bytes), patch);
    } catch (const Error& error) {
      throw Error(absl::StrFormat("cannot write '%s' as protobuf: %s", now_.identities()[id].name,
                                  error.what()));
    }
  }

  // The module's text form has `{...}` for a large constant.
  bool keeps_value(InstructionId id, InstructionId old) const {
    const Literal& value = *module_[id].literal;
    return value == *original_[old].literal || (value.is_elided() && value.written_text().empty() &&
                                                module_[id].shape == original_[old].shape);
  }

  bool is_unchanged(InstructionId id, InstructionId old) const {
    const Instruction& now = module_[id];
    const Instruction& before = original_[old];
    const auto same_parts = [&](const auto& ours, const auto& theirs) {
      return std::ranges::equal(ours, theirs, {},
                                [&](auto part) { return now_.identities()[part].original; });
    };
    return now.opcode == before.opcode && now.shape == before.shape &&
           now.parameter_number == before.parameter_number && now.attributes == before.attributes &&
           same_parts(now.operands, before.operands) && same_parts(now.callees, before.callees) &&
           same_parts(module_.control_predecessors(id), original_.control_predecessors(old)) &&
           (!now.literal || keeps_value(id, old));
  }

  const Module& module_;
  const Module& original_;
  const ProtoIndex& index_;
  PartEncoder now_, before_;
};

}  // namespace
}  // namespace hlod::proto

namespace hlod {

std::string write_module_proto(const Module& module, std::string_view original,
                               const TextEncoder& encode_text) {
  HLOD_DCHECK(static_cast<bool>(module.entry()));
  // Reading it again is quick, and spares every open module a record of how it was.
  Module as_read;
  const ProtoIndex index = original.empty() ? ProtoIndex() : read_module_proto(original, as_read);
  return proto::ModuleWriter(module, as_read, index).write(original, encode_text);
}

}  // namespace hlod
