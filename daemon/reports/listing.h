#pragma once

#include <string>

#include "protocol/field.h"

namespace hlod {

// These take the reports of reports.h, and list at most `top` rows.
std::string memory_text(Field report, size_t top);
std::string copies_text(Field report, size_t top);

// "model.py:12", the op_name, or both.
std::string origin_text(Field described);

}  // namespace hlod
