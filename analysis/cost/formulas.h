// FLOPs and bytes from shapes, for operations and for the library calls that stand for them.
// All of these survive shapes and attributes that do not fit each other.
#pragma once

#include <cstdint>

#include "ir/core/module.h"

namespace hlod {

inline double elements_of(const Shape& shape) { return static_cast<double>(shape.element_count()); }
inline double bytes_in_shape(const Shape& shape) { return static_cast<double>(shape.byte_size()); }
// Counted from the end if `d` is negative. One if there is no such dimension.
double extent_of(const Shape& shape, int64_t d);
// Unknown if there is no such operand.
const Shape& operand_shape(const Module& module, const Instruction& instruction, size_t i);
// The first element of a tuple, or else the shape itself.
const Shape& first_result(const Shape& shape);

// To read all the operands once. Of a tuple, only its pointers are read.
double operand_bytes(const Module& module, const Instruction& instruction);
double shallow_bytes(const Shape& shape);

double dot_flops(const Shape& lhs, const Shape& result, IntSpan lhs_contracting);
// Leaves out the products with padding and with the holes of a dilation.
double convolution_flops(const Attributes& attributes, const Shape& input, const Shape& kernel,
                         const Shape& output);
double triangular_solve_flops(const Shape& matrix, const Shape& right_hand_side);
double cholesky_flops(const Shape& matrix);

}  // namespace hlod
