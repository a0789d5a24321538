#include "ir/core/attribute.h"

#include <algorithm>
#include <array>

#include "support/text_hash.h"

namespace hlod {
namespace {

// clang-format off
constexpr auto kNames = std::to_array<std::string_view>({
    "algorithm", "api_version", "async_execution_thread", "backend_config", "batch_group_count",
    "channel_id", "collapsed_slice_dims", "constrain_layout", "cross_program_prefetch_index",
    "custom_call_has_side_effect", "custom_call_target", "delta", "dim_labels", "dimensions",
    "direction", "distribution", "domain", "dynamic_slice_sizes", "epsilon", "exponent_bits",
    "feature_group_count", "feature_index", "fft_length", "fft_type", "frontend_attributes",
    "index", "index_vector_dim", "indices_are_sorted", "infeed_config", "inferred_dimension",
    "input_batching_dims", "inserted_window_dims", "iota_dimension", "is_associative",
    "is_composite", "is_host_transfer", "is_reverse", "is_stable", "k", "kind", "largest",
    "left_side", "lhs_batch_dims", "lhs_contracting_dims", "lhs_ragged_dims", "literal", "lower",
    "mantissa_bits", "metadata", "mode", "offset_dims", "operand_batching_dims",
    "operand_layout_constraints", "operand_precision", "origin", "outfeed_config", "outfeed_shape",
    "output_to_operand_aliasing", "padding", "padding_type", "parameter_replication",
    "replica_groups", "result_accuracy", "rhs_batch_dims", "rhs_contracting_dims", "rhs_group_dims",
    "scatter_dims_to_operand_dims", "scatter_indices_batching_dims", "schedule", "sharding",
    "slice", "slice_sizes", "source_target_pairs", "start_index_map", "start_indices_batching_dims",
    "statistics", "transpose_a", "type", "unique_indices", "unit_diagonal", "update_window_dims",
    "use_global_device_ids", "window", "body", "branch_computations", "called_computations",
    "calls", "condition", "false_computation", "scatter", "select", "to_apply", "true_computation",
    "control-predecessors", "opcode", "unknown",
});
// clang-format on
static_assert(kNames.size() == static_cast<size_t>(Attr::kUnknown) + 1);

}  // namespace

std::string_view name_of(Attr key) { return kNames[static_cast<size_t>(key)]; }

std::optional<Attr> attribute_named(std::string_view name) {
  static const auto kByName = [] {
    TextMap<std::string_view, Attr> by_name;
    for (size_t i = 0; i <= static_cast<size_t>(Attr::kControlPredecessors); ++i) {
      by_name.emplace(kNames[i], static_cast<Attr>(i));
    }
    return by_name;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? std::nullopt : std::optional(found->second);
}

const Ints& Attributes::ints(Attr key) const {
  static const Ints kNone;
  const Attribute* attribute = find(key);
  return attribute ? attribute->ints() : kNone;
}

std::string_view Attributes::text(Attr key) const {
  const Attribute* attribute = find(key);
  return attribute ? std::string_view(attribute->text()) : std::string_view();
}

int64_t Attributes::integer(Attr key, int64_t absent) const {
  const Ints& values = ints(key);
  return values.empty() ? absent : values.front();
}

void Attributes::set(Attribute attribute) {
  const Attr key = attribute.key();
  auto& list = list_.unshared();
  const auto after = std::ranges::upper_bound(list, key, {}, &Attribute::key);
  if (after != list.begin() && after[-1].key() == key && key != Attr::kUnknown) {
    after[-1] = std::move(attribute);
  } else {
    list.insert(after, std::move(attribute));
  }
}

void Attributes::erase(Attr key) {
  if (!has(key)) return;
  auto& list = list_.unshared();
  list.erase(std::ranges::lower_bound(list, key, {}, &Attribute::key),
             std::ranges::upper_bound(list, key, {}, &Attribute::key));
}

bool operator==(const Attributes& a, const Attributes& b) { return std::ranges::equal(a, b); }

}  // namespace hlod
