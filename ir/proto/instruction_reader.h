// Adds the instructions of an HloModuleProto to a module, and resolves their edges.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ir/core/module.h"
#include "ir/proto/attribute_reader.h"
#include "ir/proto/shapes.h"
#include "ir/proto/values.h"
#include "ir/proto/wire.h"
#include "support/text_hash.h"

namespace hlod::proto {

// All ids here are the protobuf's.
class InstructionReader {
 public:
  InstructionReader(Module& module, ShapeReader& shapes, Payloads payloads)
      : module_(module), shapes_(shapes), attribute_reader_(shapes, payloads) {}

  void declare(int64_t computation_id);  // Each one, before the first begins.
  void begin(ComputationId computation, std::span<const Message> instructions);
  int64_t add(Message message);  // Returns its id.
  void end(int64_t computation_id, int64_t root_id);

  bool has_met_unknowns() const { return has_met_unknowns_; }

 private:
  // Of the instruction at hand. Kept between instructions for the sake of its buffers.
  struct Fields {
    std::string_view name, opcode, shape, literal;
    int64_t id = 0, parameter_number = 0;
    Ints operands, predecessors, callees;
    std::string rest;  // The fields of the attributes.
  };
  // What follows from the opcode and those fields, which many instructions have alike.
  struct Operation {
    Opcode opcode = Opcode::kOpaque;
    Attributes attributes;
    bool may_call = false;
  };

  void split(Message message);
  Instruction decode();
  const Operation& operation(std::span<const InstructionId> operands);
  void resolve_callees(Instruction& instruction);
  InstructionId resolve(int64_t id, std::string_view role) const;

  Module& module_;
  ShapeReader& shapes_;
  AttributeReader attribute_reader_;
  Fields fields_;
  TextMap<std::string, Operation> operations_;
  absl::flat_hash_map<int64_t, ComputationId> computations_;  // None until one has ended.
  ComputationId current_;
  std::span<const Message> current_instructions_;
  absl::flat_hash_map<uint32_t, InstructionId> instructions_;
  bool has_met_unknowns_ = false;
};

}  // namespace hlod::proto
