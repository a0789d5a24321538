#include "ir/core/attribute_views.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <map>

#include "ir/core/quoting.h"
#include "support/check.h"

namespace hlod {
namespace {

constexpr std::string_view kInPlaceField = "hlod_in_place";

// Takes a length, and then so many numbers, from the front.
Ints take_list(IntSpan& rest) {
  const IntSpan list = rest.subspan(1, rest.front());
  rest = rest.subspan(list.size() + 1);
  return {list.begin(), list.end()};
}

}  // namespace

std::vector<SliceDimension> slice_of(const Attributes& attributes) {
  const Ints& n = attributes.ints(Attr::kSlice);
  std::vector<SliceDimension> slice;
  for (size_t i = 0; i + 3 <= n.size(); i += 3) slice.push_back({n[i], n[i + 1], n[i + 2]});
  return slice;
}

std::vector<PaddingDimension> padding_of(const Attributes& attributes) {
  const Ints& n = attributes.ints(Attr::kPadding);
  std::vector<PaddingDimension> padding;
  for (size_t i = 0; i + 3 <= n.size(); i += 3) padding.push_back({n[i], n[i + 1], n[i + 2]});
  return padding;
}

std::vector<WindowDimension> window_of(const Attributes& attributes) {
  const Ints& n = attributes.ints(Attr::kWindow);
  std::vector<WindowDimension> window;
  for (size_t i = 0; i + 7 <= n.size(); i += 7) {
    window.push_back({n[i], n[i + 1], n[i + 2], n[i + 3], n[i + 4], n[i + 5], n[i + 6]});
  }
  return window;
}

ConvolutionDimensions convolution_dimensions_of(const Attributes& attributes) {
  const Ints& n = attributes.ints(Attr::kDimLabels);
  if (n.empty()) return {};
  const auto input = n.begin(), kernel = input + std::ssize(n) / 3;
  const auto output = kernel + std::ssize(n) / 3;
  return {.input_batch = input[0],
          .input_feature = input[1],
          .kernel_input_feature = kernel[0],
          .kernel_output_feature = kernel[1],
          .output_batch = output[0],
          .output_feature = output[1],
          .input_spatial = Ints(input + 2, kernel),
          .kernel_spatial = Ints(kernel + 2, output),
          .output_spatial = Ints(output + 2, n.end())};
}

std::optional<Sparsity> sparsity_of(const Attributes& attributes, int64_t operand) {
  const Ints& n = attributes.ints(Attr::kSparsityConfig);
  for (size_t i = 0; i + 6 <= n.size(); i += 6) {
    if (n[i] == operand) return Sparsity{n[i + 1], n[i + 2], n[i + 3], n[i + 4], n[i + 5]};
  }
  return std::nullopt;
}

std::vector<Ints> int_lists_of(const Attributes& attributes, Attr key) {
  IntSpan rest = attributes.ints(key);
  if (rest.empty()) return {};
  HLOD_DCHECK(attributes.text(key).starts_with('{'));
  // A gather's `slice_sizes` has the same key, and is one list.
  if (!attributes.text(key).starts_with("{{")) return {Ints(rest.begin(), rest.end())};
  std::vector<Ints> lists;
  while (!rest.empty()) lists.push_back(take_list(rest));
  return lists;
}

std::vector<OutputAlias> output_aliases_of(const Attributes& attributes) {
  std::vector<OutputAlias> aliases;
  for (IntSpan rest = attributes.ints(Attr::kOutputToOperandAliasing); !rest.empty();) {
    OutputAlias& alias = aliases.emplace_back();
    alias.output_index = take_list(rest);
    alias.operand = rest.front();
    rest = rest.subspan(1);
    alias.operand_index = take_list(rest);
  }
  return aliases;
}

std::string string_of(const Attributes& attributes, Attr key) {
  return unquote(attributes.text(key));
}

std::optional<std::string> field_of(const Attributes& attributes, Attr key,
                                    std::string_view field) {
  std::optional<std::string> found;
  for_each_field(attributes.text(key), [&](std::string_view name, std::string_view value) {
    if (name == field) found = unquote(value);
  });
  return found;
}

bool is_marked_in_place(const Attributes& attributes) {
  return attributes.has(Attr::kFrontendAttributes) &&
         field_of(attributes, Attr::kFrontendAttributes, kInPlaceField) == "true";
}

void set_marked_in_place(Attributes& attributes, bool marked) {
  std::map<std::string, std::string> fields;
  for_each_field(attributes.text(Attr::kFrontendAttributes),
                 [&](std::string_view name, std::string_view value) {
                   if (name != kInPlaceField) fields.emplace(name, value);
                 });
  if (marked) fields.emplace(kInPlaceField, quote("true"));
  attributes.erase(Attr::kFrontendAttributes);
  if (fields.empty()) return;
  attributes.set({Attr::kFrontendAttributes,
                  absl::StrCat("{", absl::StrJoin(fields, ",", absl::PairFormatter("=")), "}")});
}

Attribute list_attribute(Attr key, Ints values) {
  std::string text = index_text(values);
  return {key, std::move(text), std::move(values)};
}

}  // namespace hlod
