#include "ir/proto/module_reader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "ir/proto/header.h"
#include "ir/proto/instruction_reader.h"
#include "ir/proto/schema.h"
#include "ir/proto/wire.h"
#include "support/check.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

// The fields of an HloComputationProto, found in one scan.
struct ComputationFields {
  explicit ComputationFields(Message message) : bytes(message.encoded()) {
    for (const Field& field : message) {
      if (field.number == ComputationProto::kInstructions) instructions.emplace_back(field.bytes());
      if (field.number == ComputationProto::kName) name = field.bytes();
      if (field.number == ComputationProto::kId) id = field.integer();
      if (field.number == ComputationProto::kRootId) root_id = field.integer();
      if (field.number == ComputationProto::kExecutionThread) thread = field.bytes();
    }
  }

  std::string_view bytes, name, thread;
  int64_t id = 0, root_id = 0;
  std::vector<Message> instructions;
};

std::vector<Message> in_schedule_order(const std::vector<Message>& instructions, Message sequence) {
  absl::flat_hash_map<uint32_t, Message> by_id;
  by_id.reserve(instructions.size());
  for (const Message instruction : instructions) {
    by_id.emplace(local_id(instruction.integer(InstructionProto::kId)), instruction);
  }
  std::vector<Message> ordered;
  ordered.reserve(instructions.size());
  for (const int64_t id : sequence.integers(ScheduleProto::kInstructionIds)) {
    const auto found = by_id.extract(local_id(id));
    if (!found) throw Error(absl::StrCat("its schedule repeats or invents the id ", id));
    ordered.push_back(found.mapped());
  }
  if (ordered.size() != instructions.size()) {
    throw Error(absl::StrCat("its schedule lists ", ordered.size(), " of its ", instructions.size(),
                             " instructions"));
  }
  return ordered;
}

class ModuleReader {
 public:
  ModuleReader(Message message, Module& module)
      : message_(message),
        module_(module),
        payloads_(message.messages(ModuleProto::kPayloads)),
        reader_(module, shapes_, payloads_) {}

  ProtoIndex run() {
    std::vector<ComputationFields> computations;
    size_t count = 0;
    for (const Message computation : message_.messages(ModuleProto::kComputations)) {
      count += computations.emplace_back(computation).instructions.size();
      reader_.declare(computations.back().id);
    }
    if (computations.empty() || !message_.has(ModuleProto::kProgramShape)) {
      throw Error("it has no computations or no program shape; is it cut off?");
    }
    for (const Message entry :
         message_.message(ModuleProto::kSchedule).messages(ScheduleProto::kSequences)) {
      sequences_[entry.integer(MapEntry::kKey)] = entry.message(MapEntry::kValue);
    }
    module_.set_header(read_header(message_, shapes_));
    module_.set_stack_frames(read_stack_frames(message_));
    module_.reserve(count);
    index_.instructions.reserve(count);

    for (ComputationFields& computation : computations) {
      try {
        read(computation);
      } catch (const Error& error) {
        throw Error(absl::StrFormat("in '%s': %s", valid_name(computation.name), error.what()));
      }
    }
    const int64_t entry = message_.integer(ModuleProto::kEntryId);
    const auto found = std::ranges::find(index_.computations, entry, &ProtoIndex::Part::id);
    if (found == index_.computations.end()) {
      throw Error(absl::StrCat("no computation has the entry's id ", entry, "; is it cut off?"));
    }
    module_.set_entry({static_cast<uint32_t>(found - index_.computations.begin())});
    index_.has_unknowns = reader_.has_met_unknowns();
    return std::move(index_);
  }

 private:
  void read(ComputationFields& fields) {
    const std::string name = valid_name(fields.name);
    if (module_.find_computation(name)) throw Error("another computation has its name");
    const ComputationId id = module_.add(
        Computation{.name = name,
                    .execution_thread = std::string(fields.thread == "main" ? "" : fields.thread)});
    const auto sequence = sequences_.find(fields.id);
    const bool has_sequence = sequence != sequences_.end();
    if (has_sequence)
      fields.instructions = in_schedule_order(fields.instructions, sequence->second);
    HLOD_DCHECK(id.index == index_.computations.size());
    index_.computations.push_back({fields.bytes, fields.id, has_sequence});

    module_.defer_parameter_sort(id);
    reader_.begin(id, fields.instructions);
    for (const Message instruction : fields.instructions) {
      index_.instructions.push_back({instruction.encoded(), reader_.add(instruction)});
    }
    module_.sort_parameters(id);
    reader_.end(fields.id, fields.root_id);
  }

  Message message_;
  Module& module_;
  ShapeReader shapes_;
  std::vector<Message> payloads_;
  InstructionReader reader_;
  absl::flat_hash_map<int64_t, Message> sequences_;
  ProtoIndex index_;
};

}  // namespace
}  // namespace hlod::proto

namespace hlod {

ProtoIndex read_module_proto(std::string_view bytes, Module& module) {
  HLOD_DCHECK(module.computation_capacity() == 0 && module.instruction_capacity() == 0);
  return proto::ModuleReader(proto::Message(bytes), module).run();
}

}  // namespace hlod
