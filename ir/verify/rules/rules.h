// The shape rules, by the file that holds them.
#pragma once

#include "ir/verify/check.h"

namespace hlod::verify {

// rules.cc. Applies the opcode's rule, unless an operand's shape is unknown or unbounded: that
// has been reported where it is defined, and the result is unknown too.
void apply_rule(Check& check);

// What a fault of that kind, in an instruction with that opcode, puts in doubt.
Impact impact_of(Code code, Opcode opcode);

using Rule = void(Check& check);

// elementwise.cc
Rule on_any_rule, on_bits_rule, on_integers_rule, on_numbers_rule, on_signed_rule, on_floats_rule,
    on_inexact_rule;
Rule compare_rule, complex_rule, select_rule, clamp_rule, convert_rule, bitcast_convert_rule,
    stochastic_convert_rule, reduce_precision_rule, map_rule;

// rearranging.cc
Rule bitcast_rule, broadcast_rule, reshape_rule, dynamic_reshape_rule, transpose_rule, reverse_rule,
    concatenate_rule, pad_rule, get_dimension_size_rule, set_dimension_size_rule;

// slicing.cc
Rule slice_rule, dynamic_slice_rule, dynamic_update_slice_rule, gather_rule, scatter_rule;

// reductions.cc
Rule reduce_rule, reduce_window_rule, scan_rule, select_and_scatter_rule, sort_rule, topk_rule;
// That `to_apply` combines two scalars for each of the first `count` operands.
void expect_reducer(Check& check, int64_t count);
// The result of such an operation, in the types that `to_apply` gives.
void reduced_result(Check& check, int64_t count, const Dimensions& dimensions);
// How many places a window can take along a dimension.
int64_t window_positions(Check& check, const WindowDimension& window, int64_t size);

// products.cc
Rule dot_rule, ragged_dot_rule, scaled_dot_rule, convolution_rule;

// numerical.cc
Rule fft_rule, cholesky_rule, triangular_solve_rule, batch_norm_rule;

// sources.cc
Rule constant_rule, iota_rule, rng_rule, rng_bit_generator_rule, rng_state_rule, device_id_rule;

// forwarding.cc
Rule tuple_rule, get_tuple_element_rule, tuple_select_rule, copy_rule, identity_rule,
    add_dependency_rule, after_all_rule;

// calls.cc
Rule call_rule, fusion_rule, while_rule, conditional_rule, custom_call_rule;
void expect_aliases_fit(Check& check);  // Those of `output_to_operand_aliasing`.

// collectives.cc
Rule all_reduce_rule, all_gather_rule, reduce_scatter_rule, all_to_all_rule, ragged_all_to_all_rule,
    collective_broadcast_rule, collective_permute_rule;

// transfers.cc
Rule send_rule, send_done_rule, recv_rule, recv_done_rule, infeed_rule, outfeed_rule,
    copy_start_rule, copy_done_rule, done_rule;
// Operand 0, which must be a tuple as a start gives it.
const Shape& started_state(Check& check);

// asynchronous.cc
Rule async_start_rule, async_update_rule, async_done_rule;

}  // namespace hlod::verify
