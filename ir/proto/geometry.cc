// Windows, padding, slices, a convolution's labels and sparsity, and aliases.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <optional>

#include "ir/core/limits.h"
#include "ir/proto/values.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

constexpr int kEachDimension = 1;  // Of a Window or a PaddingConfig.

// clang-format off
struct WindowDimensionProto {
  static constexpr int kSize = 1, kStride = 2, kPaddingLow = 3, kPaddingHigh = 4,
      kWindowDilation = 5, kBaseDilation = 6, kReversed = 7;
};
// clang-format on
struct PaddingDimensionProto {
  static constexpr int kLow = 1, kHigh = 2, kInterior = 3;
};
struct SliceDimensionProto {
  static constexpr int kStart = 1, kLimit = 2, kStride = 3;
};
struct SparsityProto {
  static constexpr int kLhs = 1;  // And the next is rhs.
  static constexpr int kStored = 1, kBlockSize = 2, kDimension = 3, kStride = 4, kIndices = 5;
};
struct AliasProto {
  static constexpr int kOutputIndex = 1, kOperand = 2, kOperandIndex = 3;
};

// The fields of ConvolutionDimensionNumbers for the input, the kernel and the output.
struct LabelFields {
  std::string_view separator, letters;
  int first, second, spatial;
};
constexpr std::array<LabelFields, 3> kLabelFields = {{
    {"", "bf", 7, 8, 11},
    {"_", "io", 3, 4, 6},
    {"->", "bf", 9, 10, 12},
}};

// `1_2x3_4`: those fields of each dimension.
std::string by_dimension(std::span<const Message> dimensions, std::initializer_list<int> fields) {
  return absl::StrJoin(dimensions, "x", [&](std::string* out, Message dimension) {
    *out += absl::StrJoin(fields, "_", [&](std::string* part, int field) {
      absl::StrAppend(part, dimension.integer(field));
    });
  });
}

}  // namespace

std::string window_text(Message window) {
  using Dimension = WindowDimensionProto;
  const std::vector<Message> all = window.messages(kEachDimension);
  if (all.empty()) return "{}";
  return absl::StrFormat(
      "{size=%s stride=%s pad=%s lhs_dilate=%s rhs_dilate=%s rhs_reversal=%s}",
      by_dimension(all, {Dimension::kSize}), by_dimension(all, {Dimension::kStride}),
      by_dimension(all, {Dimension::kPaddingLow, Dimension::kPaddingHigh}),
      by_dimension(all, {Dimension::kBaseDilation}),
      by_dimension(all, {Dimension::kWindowDilation}), by_dimension(all, {Dimension::kReversed}));
}

MessageWriter encode_window(const Attributes& attributes) {
  using Dimension = WindowDimensionProto;
  MessageWriter out;
  for (const WindowDimension& d : window_of(attributes)) {
    out.add(kEachDimension, MessageWriter()
                                .set(Dimension::kSize, d.size)
                                .set(Dimension::kStride, d.stride)
                                .set(Dimension::kPaddingLow, d.padding_low)
                                .set(Dimension::kPaddingHigh, d.padding_high)
                                .set(Dimension::kWindowDilation, d.window_dilation)
                                .set(Dimension::kBaseDilation, d.base_dilation)
                                .set(Dimension::kReversed, d.reversed));
  }
  return out;
}

std::string padding_text(Message padding) {
  using Dimension = PaddingDimensionProto;
  return by_dimension(padding.messages(kEachDimension),
                      {Dimension::kLow, Dimension::kHigh, Dimension::kInterior});
}

MessageWriter encode_padding(const Attributes& attributes) {
  MessageWriter out;
  for (const PaddingDimension& d : padding_of(attributes)) {
    out.add(kEachDimension, MessageWriter()
                                .set(PaddingDimensionProto::kLow, d.low)
                                .set(PaddingDimensionProto::kHigh, d.high)
                                .set(PaddingDimensionProto::kInterior, d.interior));
  }
  return out;
}

std::string slice_text(std::span<const Message> dimensions) {
  const auto range = [](std::string* out, Message d) {
    absl::StrAppendFormat(out, "[%d:%d:%d]", d.integer(SliceDimensionProto::kStart),
                          d.integer(SliceDimensionProto::kLimit),
                          d.integer(SliceDimensionProto::kStride));
  };
  return "{" + absl::StrJoin(dimensions, ",", range) + "}";
}

MessageWriter encode_slice_dimension(SliceDimension dimension) {
  return MessageWriter()
      .set(SliceDimensionProto::kStart, dimension.start)
      .set(SliceDimensionProto::kLimit, dimension.limit)
      .set(SliceDimensionProto::kStride, dimension.stride);
}

std::string dim_labels_text(Message numbers) {
  std::string text;
  for (const LabelFields& fields : kLabelFields) {
    Ints positions = numbers.integers(fields.spatial);
    positions.insert(positions.begin(),
                     {numbers.integer(fields.first), numbers.integer(fields.second)});
    const std::string alphabet = std::string(fields.letters) + "0123456789";
    if (positions.size() > alphabet.size()) throw Error("it has over ten spatial dimensions");
    std::string labels;
    for (size_t i = 0; i < positions.size(); ++i) {
      if (positions[i] < 0 || positions[i] >= limits::kRank) throw Error("it names no dimension");
      labels.resize(std::max<size_t>(labels.size(), positions[i] + 1), '?');
      labels[positions[i]] = alphabet[i];
    }
    text.append(fields.separator).append(labels);
  }
  return text;
}

MessageWriter encode_dim_labels(const Attributes& attributes) {
  const IntSpan all = attributes.ints(Attr::kDimLabels);
  const size_t rank = all.size() / kLabelFields.size();
  MessageWriter out;
  for (size_t i = 0; i < kLabelFields.size(); ++i) {
    const IntSpan positions = all.subspan(i * rank, rank);
    out.set(kLabelFields[i].first, positions[0])
        .set(kLabelFields[i].second, positions[1])
        .set_integers(kLabelFields[i].spatial, positions.subspan(2));
  }
  return out;
}

std::string sparsity_text(Message sparsity) {
  std::string text;
  for (const int operand : {0, 1}) {
    if (!sparsity.has(SparsityProto::kLhs + operand)) continue;
    const Message side = sparsity.message(SparsityProto::kLhs + operand);
    absl::StrAppendFormat(
        &text, "%s={sparsity=%dx%d dimension=%d stride=%d idx=%d}", operand == 0 ? "lhs" : "rhs",
        side.integer(SparsityProto::kStored), side.integer(SparsityProto::kBlockSize),
        side.integer(SparsityProto::kDimension), side.integer(SparsityProto::kStride),
        side.has(SparsityProto::kIndices) ? side.integer(SparsityProto::kIndices) : -1);
  }
  return "{" + text + "}";
}

MessageWriter encode_sparsity(const Attributes& attributes) {
  MessageWriter out;
  for (const int operand : {0, 1}) {
    const std::optional<Sparsity> sparsity = sparsity_of(attributes, operand);
    if (!sparsity) continue;
    MessageWriter side;
    side.set(SparsityProto::kStored, sparsity->stored)
        .set(SparsityProto::kBlockSize, sparsity->block_size)
        .set(SparsityProto::kDimension, sparsity->dimension)
        .set(SparsityProto::kStride, sparsity->stride);
    if (sparsity->indices_operand != -1)
      side.add(SparsityProto::kIndices, sparsity->indices_operand);
    out.add(SparsityProto::kLhs + operand, side);
  }
  return out;
}

OutputAlias read_alias(Message alias) {
  return {.output_index = alias.integers(AliasProto::kOutputIndex),
          .operand = alias.integer(AliasProto::kOperand),
          .operand_index = alias.integers(AliasProto::kOperandIndex)};
}

MessageWriter encode_alias(const OutputAlias& alias) {
  return MessageWriter()
      .set_integers(AliasProto::kOutputIndex, alias.output_index)
      .set(AliasProto::kOperand, alias.operand)
      .set_integers(AliasProto::kOperandIndex, alias.operand_index);
}

}  // namespace hlod::proto
