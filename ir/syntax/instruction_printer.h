#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <tuple>

#include "ir/core/diagnostic.h"
#include "ir/core/module.h"
#include "ir/core/unique_names.h"
#include "ir/syntax/frame_numbers.h"

namespace hlod {

// Whether `op-start` can stand for the computation, which then has no text of its own.
bool fits_async_sugar(const Module& module, ComputationId id);

// Appends instructions, and the lines around them, to a string.
class InstructionPrinter {
 public:
  // As XLA would: with these names, and each computation and instruction standing on its own.
  InstructionPrinter(std::string& out, const Module& module, const UniqueNames& names,
                     const FrameNumbers& frames)
      : out_(out), module_(module), names_(&names), frames_(&frames) {}
  // To fit into the module's source: with its own names, and in place what has none.
  InstructionPrinter(std::string& out, const Module& module, bool percent)
      : out_(out), module_(module), percent_(percent) {}

  void instruction(InstructionId id);
  void computation_header(ComputationId id);

 private:
  template <typename Key>
  std::string_view name(Key id) const {
    return names_ ? (*names_)[id] : std::string_view(module_[id].name);
  }
  template <typename Key>
  void reference(Key id);

  bool is_sugar(ComputationId id);
  InstructionId wrapped_operation(InstructionId id);
  void operation(InstructionId id);
  void attributes(InstructionId id, InstructionId wrapped);
  void remembered_attributes(InstructionId id);
  void opcode(InstructionId id);
  void operands(InstructionId id);
  void operand(InstructionId id);
  void callee(ComputationId id);
  void callees(InstructionId id, Attr key);
  void key(Attr key);
  // These return whether they printed.
  bool attribute(InstructionId id, const Attribute& attribute);
  bool attribute(InstructionId id, Attr key) {
    const Attribute* found = module_[id].attributes.find(key);
    return found != nullptr && attribute(id, *found);
  }
  bool sharding(InstructionId id);
  void own_attributes(InstructionId id);
  void unknown_attributes(InstructionId id);
  void placement_attributes(InstructionId id, InstructionId inner);
  void metadata(InstructionId id);
  void annotations(InstructionId id);

  std::string& out_;
  const Module& module_;
  const UniqueNames* names_ = nullptr;
  const FrameNumbers* frames_ = nullptr;
  bool percent_ = true;
  absl::flat_hash_map<ComputationId, bool> is_sugar_;
  absl::flat_hash_map<InstructionId, InstructionId> start_of_chain_;
  // Where `out_` has the text of a shared list of attributes, and the callee's name within that.
  absl::flat_hash_map<std::tuple<const Attribute*, Opcode, bool>, std::pair<Span, Span>> printed_;
  Span last_callee_;
};

}  // namespace hlod
