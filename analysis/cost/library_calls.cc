#include "analysis/cost/library_calls.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>

#include "analysis/cost/formulas.h"
#include "analysis/memory/backend_config.h"
#include "ir/core/attribute_views.h"

namespace hlod {
namespace {

struct LibraryCall {
  const Attributes& attributes;
  const Shape &first, &second, &result;  // Two operands, and the result without scratch space.
};
using Flops = std::optional<double>;

Flops cublas_gemm(const LibraryCall& call) {
  auto contracting = config_integers(
      call.attributes,
      {"gemm_backend_config", "dot_dimension_numbers", "lhs_contracting_dimensions"});
  if (!contracting) {  // Older dumps have no outer message.
    contracting =
        config_integers(call.attributes, {"dot_dimension_numbers", "lhs_contracting_dimensions"});
  }
  return contracting ? Flops(dot_flops(call.first, call.result, *contracting)) : std::nullopt;
}

// All three have the window and the labels of the forward convolution.
Flops cudnn_forward(const LibraryCall& call) {
  return convolution_flops(call.attributes, call.first, call.second, call.result);
}
Flops cudnn_input_gradient(const LibraryCall& call) {
  return convolution_flops(call.attributes, call.result, call.second, call.first);
}
Flops cudnn_filter_gradient(const LibraryCall& call) {
  return convolution_flops(call.attributes, call.first, call.result, call.second);
}

// Two products of the queries' size times the keys' length, and five for the gradient.
Flops cudnn_attention(const LibraryCall& call, double products) {
  const auto scores = config_integers(
      call.attributes, {"cudnn_fmha_backend_config", "intermediate_tensor_shape", "dimensions"});
  if (!scores || scores->empty() || scores->back() < 0) return std::nullopt;
  return 2 * products * elements_of(call.first) * static_cast<double>(scores->back());
}

// The weights are [..., k, n] or its transpose, or a vector.
Flops onednn_matmul(const LibraryCall& call) {
  const double columns = call.second.rank() < 2 ? 1 : std::max(extent_of(call.result, -1), 1.0);
  return 2 * elements_of(call.result) * extent_of(call.second, -2) * extent_of(call.second, -1) /
         columns;
}

Flops onednn_convolution(const LibraryCall& call) {
  const auto feature = config_integers(
      call.attributes, {"onednn_conv_config", "kernel", "filter", "output_feature_dim"});
  // The config may leave out a zero.
  const double features =
      extent_of(call.second, feature && !feature->empty() ? feature->front() : 0);
  return 2 * elements_of(call.result) * elements_of(call.second) / std::max(features, 1.0);
}

// The textbook count for a batch of m by n matrices, with m the longer side.
Flops lu(const LibraryCall& call) {
  const double rows = extent_of(call.first, -2), columns = extent_of(call.first, -1);
  const double m = std::max({rows, columns, 1.0}), n = std::min(rows, columns);
  return elements_of(call.first) * (n - n * n / (3 * m));
}
Flops householder(const LibraryCall& call) { return 2 * lu(call).value_or(0); }

struct Routine {
  std::string_view name;
  Flops (*flops)(const LibraryCall&);
};

// By the start of the target. The first that fits counts.
constexpr auto kVendorRoutines = std::to_array<Routine>({
    {"__cublas$gemm", cublas_gemm},
    {"__cublas$lt$matmul", cublas_gemm},
    {"__cublas$triangularSolve",
     [](const LibraryCall& call) -> Flops {
       return triangular_solve_flops(call.first, call.second);
     }},
    {"__cusolver$cholesky",
     [](const LibraryCall& call) -> Flops { return cholesky_flops(call.first); }},
    {"__cudnn$convForward", cudnn_forward},
    {"__cudnn$convBiasActivationForward", cudnn_forward},
    {"__cudnn$convBackwardInput", cudnn_input_gradient},
    {"__cudnn$convBackwardFilter", cudnn_filter_gradient},
    {"__onednn$matmul", onednn_matmul},
    {"__onednn$convolution", onednn_convolution},
});

// As in `lapack_sgetrf_ffi` and `cusolver_getrf_ffi`.
constexpr auto kLapackRoutines = std::to_array<Routine>({
    {"getrf_ffi", lu},
    {"geqrf_ffi", householder},
    {"orgqr_ffi", householder},
    {"ungqr_ffi", householder},
    {"potrf_ffi", [](const LibraryCall& call) -> Flops { return cholesky_flops(call.first); }},
    {"trsm_ffi",
     [](const LibraryCall& call) -> Flops {
       return triangular_solve_flops(call.first, call.second);
     }},
});

// These speak to the compiler, and compute nothing.
constexpr auto kAnnotationTargets = std::to_array<std::string_view>(
    {"AllocateBuffer", "AssumeGatherIndicesInBound", "ConcatBitcast", "CreateBuffer",
     "LayoutConstraint", "MoveToDevice", "MoveToHost", "Pin", "SPMDFullToShardShape",
     "SPMDShardToFullShape", "Sharding", "Unpin", "annotate_device_placement"});

Flops flops_of_target(std::string_view target, const LibraryCall& call) {
  if (target.starts_with("__cudnn$fmha")) {
    return cudnn_attention(call, target.find("Backward") != std::string_view::npos ? 5 : 2);
  }
  for (const Routine& routine : kVendorRoutines) {
    if (target.starts_with(routine.name)) return routine.flops(call);
  }
  const bool is_lapack = target.starts_with("lapack_") || target.starts_with("cusolver_") ||
                         target.starts_with("hipsolver_");
  for (const Routine& routine : kLapackRoutines) {
    if (is_lapack && target.ends_with(routine.name)) return routine.flops(call);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Cost> library_call_cost(const Module& module, const Instruction& call) {
  const std::string target = string_of(call.attributes, Attr::kCustomCallTarget);
  if (target.starts_with("xla.sdy.") || std::ranges::count(kAnnotationTargets, target) > 0)
    return Cost();
  const Shape& result = first_result(call.shape);
  const Flops flops = flops_of_target(target, {call.attributes, operand_shape(module, call, 0),
                                               operand_shape(module, call, 1), result});
  if (!flops) return std::nullopt;
  return Cost{.flops = std::round(*flops),
              .bytes = operand_bytes(module, call) + bytes_in_shape(result)} *
         1;
}

}  // namespace hlod
