#include "ir/proto/instruction_reader.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "ir/proto/header.h"
#include "ir/proto/schema.h"
#include "ir/syntax/fixed_shape.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

constexpr size_t kDecodedAtOnce = 4096, kNamesAhead = 4;
constexpr WorkEstimate kDecodingAnInstruction(400);
constexpr size_t kBytesOfAnInstruction = 160;  // A little less than the module keeps for one.

void check_callee_count(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  size_t least = opcode == Opcode::kConditional ? 1 : 0;
  size_t most = 0;
  for (const AttributeRule rule : info(opcode).attributes) {
    if (lists_callees(rule.key)) most = INT32_MAX;
    if (names_callees(rule.key)) ++most;
    if (names_callees(rule.key) && rule.required) ++least;
  }
  const size_t count = instruction.callees.size();
  if (count >= least && count <= most) return;
  throw Error(absl::StrFormat("%s cannot call %d computations", name_of(opcode), count));
}

}  // namespace

InstructionReader::InstructionReader(Module& module, Payloads payloads,
                                     std::span<ProtoIndex::Part> parts)
    : module_(module),
      parts_(parts),
      heap_(parts.size() * kBytesOfAnInstruction),
      by_small_id_(2 * parts.size()),
      decoder_(payloads),
      decoder_ahead_(payloads) {
  module_.reserve(parts.size());
  decode_ahead(0);
}

void InstructionReader::declare(int64_t computation_id) {
  if (!computations_.try_emplace(computation_id).second) {
    throw Error(absl::StrCat("two computations have the id ", computation_id));
  }
}

void InstructionReader::read(ComputationId computation, size_t count, int64_t computation_id,
                             int64_t root_id) {
  current_ = computation;
  first_of_current_ = taken_;
  end_of_current_ = taken_ + count;
  while (taken_ < end_of_current_) {
    ProtoIndex::Part& part = parts_[taken_];
    const Message message(part.bytes);
    std::optional<DecodedInstruction>& decoded = next();
    const std::optional<int64_t> operand = decoded ? std::nullopt : decoder_.split(message);
    try {
      if (!decoded) {
        decoder_.decode(operand ? module_[resolve(*operand, "operand")].shape : Shape(),
                        decoded.emplace());
      }
      add(*decoded);
    } catch (const Error& error) {
      throw Error(absl::StrFormat("'%s': %s", valid_name(message.bytes(InstructionProto::kName)),
                                  error.what()));
    }
    part.id = decoded->id;
  }
  module_.set_root(current_, resolve(root_id, "root"));
  computations_[computation_id] = current_;
}

void InstructionReader::decode_ahead(size_t first) {
  const size_t count = std::min(kDecodedAtOnce, parts_.size() - first);
  // The first batch has nothing to run beside.
  decoding_.emplace((first == 0 ? 0 : count) * kDecodingAnInstruction, [this, first, count] {
    Batch& batch = batches_[first / kDecodedAtOnce % 2];
    batch.clear();
    batch.resize(count);
    for (size_t i = 0; i < count; ++i) {
      try {
        if (decoder_ahead_.split(Message(parts_[first + i].bytes))) continue;
        decoder_ahead_.decode({}, batch[i].emplace());
      } catch (const Error&) {
        return batch[i].reset();  // It is reported in its turn, and nothing after it is read.
      }
    }
  });
}

std::optional<DecodedInstruction>& InstructionReader::next() {
  const size_t place = taken_ % kDecodedAtOnce;
  if (place == 0) {
    decoding_->wait();
    if (taken_ + kDecodedAtOnce < parts_.size()) decode_ahead(taken_ + kDecodedAtOnce);
  }
  heap_.advance(kBytesOfAnInstruction);
  Batch& batch = batches_[taken_++ / kDecodedAtOnce % 2];
  // Entering a name misses the cache, which would be most of what an instruction costs.
  if (const size_t soon = place + kNamesAhead; soon < batch.size() && batch[soon]) {
    module_.prefetch(batch[soon]->instruction.name);
  }
  if (const size_t later = place + 2 * kNamesAhead; later < batch.size() && batch[later]) {
    __builtin_prefetch(batch[later]->instruction.name.view().data());
  }
  return batch[place];
}

void InstructionReader::add(DecodedInstruction& decoded) {
  Instruction& instruction = decoded.instruction;
  has_met_unknowns_ = has_met_unknowns_ || decoded.has_unknowns;
  for (const int64_t id : decoded.operands())
    instruction.operands.push_back(resolve(id, "operand"));
  if (decoded.callee_count > 0 || decoded.may_call) resolve_callees(instruction, decoded.callees());
  if (may_have_fixed_shape(instruction.opcode)) {
    instruction.shape = fixed_shape(module_, instruction).value_or(instruction.shape);
  }
  std::vector<InstructionId> predecessors;
  for (const int64_t id : decoded.predecessors()) {
    predecessors.push_back(resolve(id, "control predecessor"));
  }
  if (module_.find(current_, instruction.name)) throw Error("another instruction has its name");
  const InstructionId id = module_.add(current_, std::move(instruction));
  if (!predecessors.empty()) module_.set_control_predecessors(id, std::move(predecessors));
  if (is_current(std::exchange(entry_for(decoded.id), id))) {
    throw Error(absl::StrCat("another instruction has its id ", decoded.id));
  }
}

void InstructionReader::resolve_callees(Instruction& instruction, IntSpan ids) {
  if (continues_async(instruction.opcode)) return;  // They repeat the start's.
  for (const int64_t id : ids) {
    const auto found = computations_.find(id);
    if (found == computations_.end()) {
      throw Error(absl::StrCat("no computation has its callee's id ", id));
    }
    if (!found->second) {
      throw Error(absl::StrCat("its call of the computation with the id ", id,
                               " closes a cycle; HLO has no recursion"));
    }
    instruction.callees.push_back(found->second);
  }
  if (instruction.opcode != Opcode::kOpaque) return check_callee_count(instruction);
  // The text of an unknown opcode names its callees in an attribute that is kept as written.
  const auto name = [&](std::string* out, ComputationId id) { *out += "%" + module_[id].name; };
  instruction.attributes.set(
      {Attr::kUnknown,
       "called_computations={" + absl::StrJoin(instruction.callees, ", ", name) + "}"});
}

InstructionId& InstructionReader::entry_for(int64_t id) {
  const uint32_t local = local_id(id);
  return local < by_small_id_.size() ? by_small_id_[local] : by_large_id_[local];
}

InstructionId InstructionReader::resolve(int64_t id, std::string_view role) {
  if (const InstructionId found = entry_for(id); is_current(found)) return found;
  for (size_t i = first_of_current_; i < end_of_current_; ++i) {
    const Message later(parts_[i].bytes);
    if (local_id(later.integer(InstructionProto::kId)) != local_id(id)) continue;
    throw Error(absl::StrFormat("its %s '%s' does not come first; edges cannot form a cycle", role,
                                valid_name(later.bytes(InstructionProto::kName))));
  }
  throw Error(absl::StrFormat("no instruction has its %s's id %d", role, id));
}

}  // namespace hlod::proto
