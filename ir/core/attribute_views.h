// Typed views of the attributes that have structure, and makers of the common ones.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/attribute.h"

namespace hlod {

// In `Attribute::ints`, each of the next three is its fields in order, dimension by dimension.
struct SliceDimension {
  int64_t start = 0, limit = 0, stride = 1;
};
struct PaddingDimension {
  int64_t low = 0, high = 0, interior = 0;
};
struct WindowDimension {
  int64_t size = 1, stride = 1, padding_low = 0, padding_high = 0;
  int64_t base_dilation = 1, window_dilation = 1, reversed = 0;
};
std::vector<SliceDimension> slice_of(const Attributes& attributes);
std::vector<PaddingDimension> padding_of(const Attributes& attributes);
std::vector<WindowDimension> window_of(const Attributes& attributes);

// `dim_labels`. In `Attribute::ints`: the input's dimensions in the order batch, feature,
// spatial...; then the kernel's as input feature, output feature, spatial...; then the output's.
struct ConvolutionDimensions {
  int64_t input_batch = 0, input_feature = 0;
  int64_t kernel_input_feature = 0, kernel_output_feature = 0;
  int64_t output_batch = 0, output_feature = 0;
  Ints input_spatial, kernel_spatial, output_spatial;
};
ConvolutionDimensions convolution_dimensions_of(const Attributes& attributes);

// One side of a convolution's `sparsity_config`: of each block along a dimension, only some
// elements are stored. In `Attribute::ints`: for each sparse side, its number and then these
// fields.
struct Sparsity {
  int64_t stored = 0, block_size = 0, dimension = 0, stride = 0;
  int64_t indices_operand = -1;  // `idx`, where the text has it.
};
std::optional<Sparsity> sparsity_of(const Attributes& attributes, int64_t operand);

// `replica_groups` in any notation, `source_target_pairs`, and a collective's `slice_sizes`.
// In `Attribute::ints`: each list after its length. The notation `[2,4]<=[4,2]T(1,0)` is not
// expanded there: it is its numbers as written, always with the permutation.
std::vector<Ints> int_lists_of(const Attributes& attributes, Attr key);

// An entry of `output_to_operand_aliasing`, or of a module's `input_output_alias`.
struct OutputAlias {
  ShapeIndex output_index;
  int64_t operand = 0;  // For a module, the number of a parameter.
  ShapeIndex operand_index;
  bool must_alias = false;
  friend bool operator==(const OutputAlias&, const OutputAlias&) = default;
};
// In `Attribute::ints`: the first three fields of each, an index after its length.
std::vector<OutputAlias> output_aliases_of(const Attributes& attributes);

// A string's value, without quotes and escapes. Empty where the attribute is absent.
std::string string_of(const Attributes& attributes, Attr key);
// A field of `metadata` or `frontend_attributes`, without quotes and escapes.
std::optional<std::string> field_of(const Attributes& attributes, Attr key, std::string_view field);

// `frontend_attributes={hlod_in_place="true"}`.
bool is_marked_in_place(const Attributes& attributes);
void set_marked_in_place(Attributes& attributes, bool marked);

Attribute list_attribute(Attr key, Ints values);

}  // namespace hlod
