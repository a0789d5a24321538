// Builds a Module straight from an HloModuleProto.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/core/module.h"

namespace hlod {

// Where each part of a module came from, by the index of its id.
struct ProtoIndex {
  struct Part {
    std::string_view bytes;
    int64_t id = 0;
    bool has_sequence = false;  // Of a computation: whether the schedule lists it.
  };
  std::vector<Part> instructions, computations;
  // Whether an opcode, a field, a value or an element type is new to us.
  bool has_unknowns = false;
};

// Fills an empty module, whose names then point into `bytes`. Its ids count up in the order of
// XLA's text dump, as those of a parsed text do. Throws Error if the module would
// break an invariant; whether its shapes make sense is for the verifier to say.
ProtoIndex read_module_proto(std::string_view bytes, Module& module);

}  // namespace hlod
