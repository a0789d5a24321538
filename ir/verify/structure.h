// The checks of an instruction within its computation and module, beyond the shape rule of its
// opcode.
#pragma once

#include "ir/verify/check.h"

namespace hlod::verify {

// structure.cc. Everything that is checked of one instruction, its shape rule included.
void check_instruction(Check& check);

// pairing.cc
bool awaits_done(Opcode opcode);
bool follows_start(Opcode opcode);
void check_pairing(Check& check);

// sharding.cc
// XLA's partitioner names what it has made `*_spmd`. Until a later pass removes the shardings
// there, some are over the group of devices that it was working on.
inline bool is_partitioned(const Computation& computation) {
  return computation.name.ends_with("_spmd");
}
void check_sharding(Check& check);
// Of a loop or a conditional, against what its computations say of the same value.
void check_sharding_agreement(Check& check);

// buffers.cc. For an instruction with a `b(...)` in its shape, and for a custom call.
void check_buffer_holder(Check& check);
void check_buffer_flow(Check& check, bool gives_buffer);

// entry.cc
void check_entry_parameter(Check& check);
// All that the header says of the entry, but for the shape of each parameter.
Findings check_header(const Module& module, bool layout_sensitive);

}  // namespace hlod::verify
