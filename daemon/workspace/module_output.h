#pragma once

#include <string>

#include "daemon/workspace/hlo_file.h"

namespace hlod {

// Throws Error if the file has several modules, which one protobuf cannot hold.
void check_output_format(const HloFile& file, ModuleFormat format);

// The module as it is now, which must have parsed without errors: as XLA prints it, or as an
// HloModuleProto that keeps what the module left unchanged of its original. `is_changed` says
// whether a pass has changed it.
std::string serialized(const Unit& unit, ModuleFormat format, bool is_changed);

}  // namespace hlod
