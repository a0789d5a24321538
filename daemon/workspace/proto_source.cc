#include "daemon/workspace/proto_source.h"

#include <utility>

#include "ir/proto/assignment_reader.h"
#include "ir/proto/module_reader.h"
#include "support/error.h"

namespace hlod {

ProtoSource::ProtoSource(std::string bytes)
    : bytes_(std::move(bytes)), parts_(unwrap_proto(bytes_)) {
  try {
    has_unknowns_ = read_module_proto(parts_.module, *module_).has_unknowns;
  } catch (const Error& error) {
    throw Error(std::string("this protobuf is no valid module: ") + error.what());
  }
}

const BufferAssignment* ProtoSource::assignment() {
  if (!assignment_ && !parts_.buffer_assignment.empty())
    assignment_ = read_assignment_proto(parts_);
  return assignment_ ? &*assignment_ : nullptr;
}

void ProtoSource::hand_over(Document& document) {
  Module& parsed = document.module();
  if (parsed.instruction_count() != module_->instruction_count() ||
      parsed.computation_count() != module_->computation_count()) {
    throw Error("this protobuf has no text that hlod can edit");
  }
  // The text leaves out large constants, and its parser rounds some numbers.
  for (const ComputationId computation : module_->computations()) {
    for (const InstructionId id : module_->instructions(computation)) {
      parsed.update(id, (*module_)[id]);
    }
  }
  module_.reset();
}

}  // namespace hlod
