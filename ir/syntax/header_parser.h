#pragma once

#include <vector>

#include "ir/core/diagnostic.h"
#include "ir/core/module_header.h"
#include "ir/syntax/cursor.h"
#include "ir/syntax/shape_parser.h"

namespace hlod {

// Reads what follows the word `HloModule`. Unknown attributes are kept, with a warning.
ModuleHeader parse_module_header(Cursor& cursor, std::vector<Diagnostic>& warnings,
                                 TextCache<Shape>* shapes = nullptr);

// Reads `FileNames` and the tables that follow it.
StackFrameTables parse_stack_frame_tables(Cursor& cursor);

}  // namespace hlod
