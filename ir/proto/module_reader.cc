#include "ir/proto/module_reader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "ir/proto/header.h"
#include "ir/proto/instruction_reader.h"
#include "ir/proto/reading_order.h"
#include "ir/proto/schema.h"
#include "ir/proto/wire.h"
#include "support/check.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

class ModuleReader {
 public:
  ModuleReader(Message message, Module& module) : message_(message), module_(module) {}

  ProtoIndex run() {
    std::vector<ComputationFields> computations;
    size_t count = 0;
    for (const Message computation : message_.messages(ModuleProto::kComputations)) {
      count += computations.emplace_back(computation).instructions.size();
    }
    if (computations.empty() || !message_.has(ModuleProto::kProgramShape)) {
      throw Error("it has no computations or no program shape; is it cut off?");
    }
    for (const Message entry :
         message_.message(ModuleProto::kSchedule).messages(ScheduleProto::kSequences)) {
      sequences_[entry.integer(MapEntry::kKey)] = entry.message(MapEntry::kValue);
    }
    ShapeReader shapes;
    module_.set_header(read_header(message_, shapes));
    module_.set_stack_frames(read_stack_frames(message_));

    computations = in_dump_order(std::move(computations));
    index_.instructions.reserve(count);
    for_each(computations, [&](ComputationFields& fields) { list(fields); });
    const std::vector<Message> payloads = message_.messages(ModuleProto::kPayloads);
    InstructionReader reader(module_, payloads, index_.instructions);
    for (const ComputationFields& fields : computations) reader.declare(fields.id);
    for_each(computations, [&](const ComputationFields& fields) { read(fields, reader); });

    const int64_t entry = message_.integer(ModuleProto::kEntryId);
    const auto found = std::ranges::find(index_.computations, entry, &ProtoIndex::Part::id);
    if (found == index_.computations.end()) {
      throw Error(absl::StrCat("no computation has the entry's id ", entry, "; is it cut off?"));
    }
    module_.set_entry({static_cast<uint32_t>(found - index_.computations.begin())});
    index_.has_unknowns = reader.has_met_unknowns();
    return std::move(index_);
  }

 private:
  static void for_each(std::vector<ComputationFields>& computations,
                       absl::FunctionRef<void(ComputationFields&)> step) {
    for (ComputationFields& fields : computations) {
      try {
        step(fields);
      } catch (const Error& error) {
        throw Error(absl::StrFormat("in '%s': %s", valid_name(fields.name), error.what()));
      }
    }
  }

  void list(ComputationFields& fields) {
    const auto sequence = sequences_.find(fields.id);
    const bool has_sequence = sequence != sequences_.end();
    if (has_sequence)
      fields.instructions = in_schedule_order(fields.instructions, sequence->second);
    index_.computations.push_back({fields.bytes, fields.id, has_sequence});
    for (const Message each : fields.instructions) index_.instructions.push_back({each.encoded()});
  }

  void read(const ComputationFields& fields, InstructionReader& reader) {
    const std::string name = valid_name(fields.name);
    if (module_.find_computation(name)) throw Error("another computation has its name");
    const ComputationId id = module_.add(
        Computation{.name = name,
                    .execution_thread = std::string(fields.thread == "main" ? "" : fields.thread)});
    HLOD_DCHECK(index_.computations[id.index].id == fields.id);
    module_.defer_parameter_sort(id);
    reader.read(id, fields.instructions.size(), fields.id, fields.root_id);
    module_.sort_parameters(id);
  }

  Message message_;
  Module& module_;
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
