// A row that is read, changed in a few places and written back needs only those places written.
#pragma once

#include "hlod/instruction.h"

namespace hlod::sdk {

// `writer` updates a whole row of `array`, and every dynamic-slice of `array` lies in that row.
void narrow_write_back(Instruction writer, Instruction array);

}  // namespace hlod::sdk
