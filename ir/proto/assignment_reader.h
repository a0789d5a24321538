#pragma once

#include "ir/core/buffer_assignment.h"
#include "ir/proto/container.h"

namespace hlod {

// The allocations of an HloProto's BufferAssignmentProto, which has no live ranges. Throws Error if
// it refers to a buffer or an instruction that is not there.
BufferAssignment read_assignment_proto(ProtoParts parts);

}  // namespace hlod
