// The fields of an HloModuleProto that its text has ahead of the computations.
#pragma once

#include <string>
#include <string_view>

#include "ir/core/module.h"
#include "ir/proto/shapes.h"
#include "ir/proto/wire.h"

namespace hlod::proto {

// As XLA makes any name one that text can hold.
bool is_valid_name(std::string_view name);
std::string valid_name(std::string_view name);

ModuleHeader read_header(Message module, ShapeReader& shapes);
StackFrameTables read_stack_frames(Message module);
// All of those but the name, the schedule and the recovery table.
void write_header(MessageWriter& out, const Module& module, ShapeWriter& shapes);

}  // namespace hlod::proto
