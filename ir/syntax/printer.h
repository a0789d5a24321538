#pragma once

#include <string>

#include "ir/core/module.h"

namespace hlod {

// Byte for byte as XLA prints it, with XLA's order and unique names.
std::string print_module(const Module& module);

// For edits to existing text, with the module's own names. No indentation, `ROOT` or line end.
std::string print_instruction(const Module& module, InstructionId id, bool percent = true);
// `%name (p: f32[]) -> f32[] {`, without `ENTRY`.
std::string print_computation_header(const Module& module, ComputationId id, bool percent = true);
// The `HloModule` line.
std::string print_module_header(const Module& module);
// The tables that follow it, with the ids that they have.
std::string print_stack_frames(const StackFrameTables& tables);

}  // namespace hlod
