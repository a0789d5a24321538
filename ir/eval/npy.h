// NumPy's .npy format, from bytes and to bytes.
#pragma once

#include <string>
#include <string_view>

#include "ir/core/literal.h"

namespace hlod {

// Reads versions 1 to 3, in either byte order and in C or Fortran order. The items must be of
// `type`, or void items of its width if NumPy lacks it or that is over 2 bytes. Throws Error, and
// allocates no more than the bytes given.
Literal read_npy(std::string_view bytes, ElementType type);

// An array. A type that NumPy lacks is written as void items.
std::string write_npy(const Literal& array);

}  // namespace hlod
