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

    for (ComputationFields& computation : in_dump_order(std::move(computations))) {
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
  // Entering a name misses the cache, which would be most of what an instruction costs.
  static constexpr size_t kNamesAhead = 4;
  void prefetch_name(Message instruction) const {
    const Message::Iterator first = instruction.begin();
    if ((*first).number == InstructionProto::kName) module_.prefetch((*first).payload);
  }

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
    for (size_t i = 0; i < fields.instructions.size(); ++i) {
      if (i + kNamesAhead < fields.instructions.size())
        prefetch_name(fields.instructions[i + kNamesAhead]);
      const Message instruction = fields.instructions[i];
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
