// Slices.
#include <algorithm>

#include "../axes.h"
#include "../builders.h"

namespace hlod::algsimp {
namespace {

using Bounds = std::vector<SliceDimension>;

// The tightest bounds for `length` elements, at least one.
SliceDimension run_of(int64_t start, int64_t length, int64_t stride) {
  return {start, start + (length - 1) * stride + 1, length == 1 ? 1 : stride};
}

bool is_small_slice(Instruction slice) {
  return count(slice) > 0 && are_small(sizes(slice.operand(0))) &&
         are_small(peek(slice, Attr::kSlice));
}

// What a slice reads of a pad, along one dimension.
struct PadReading {
  bool only_padding = false, only_operand = false;
  SliceDimension of_operand;
};

PadReading read_pad(SliceDimension slice, int64_t length, PaddingDimension pad, int64_t size) {
  const int64_t step = pad.interior + 1;
  // Counted from the operand's first element.
  const int64_t first = slice.start - pad.low, last = first + (length - 1) * slice.stride;
  const int64_t end = (size - 1) * step;
  const bool keeps_phase = length == 1 || slice.stride % step == 0;
  if (last < 0 || first > end || (keeps_phase && first % step != 0)) return {.only_padding = true};
  if (first < 0 || last > end || !keeps_phase) return {};
  return {.only_operand = true, .of_operand = run_of(first / step, length, slice.stride / step)};
}

// Empty unless the root is a slice of a pad.
std::vector<PadReading> read_pad(const Site& at) {
  if (!is(at.first, kPad) || !is_small_slice(at.root)) return {};
  const IntSpan inner = sizes(at.first.operand(0));
  if (!are_small(inner) || !are_small(peek(at.first, Attr::kPadding))) return {};
  const Bounds bounds = at.root.slice();
  const std::vector<PaddingDimension> padding = at.first.padding();
  std::vector<PadReading> readings;
  for (int64_t d = 0; d < at.shape.rank(); ++d) {
    readings.push_back(read_pad(bounds[d], at.shape.dimension(d), padding[d], inner[d]));
  }
  return readings;
}

bool reads_only_operand(const std::vector<PadReading>& readings) {
  return !readings.empty() && std::ranges::all_of(readings, &PadReading::only_operand);
}

Instruction slice_in_padding(const Site& at) {
  if (!std::ranges::any_of(read_pad(at), &PadReading::only_padding)) return {};
  return filled(at, at.first.operand(1));
}

Instruction slice_undoes_pad(const Site& at) {
  if (!reads_only_operand(read_pad(at))) return {};
  const Instruction x = at.first.operand(0);
  return sizes(x) == at.shape.dimensions() ? x : Instruction();
}

Instruction slice_inside_pad(const Site& at) {
  const std::vector<PadReading> readings = read_pad(at);
  if (!reads_only_operand(readings)) return {};
  Bounds bounds;
  for (const PadReading& reading : readings) bounds.push_back(reading.of_operand);
  return at.build.slice(at.first.operand(0), bounds);
}

Instruction slice_across_pad(const Site& at) {
  if (!at.first.is(kPad) || !dies(at.first) || read_pad(at).empty()) return {};
  const Bounds bounds = at.root.slice();
  std::vector<PaddingDimension> padding = at.first.padding();
  for (size_t d = 0; d < bounds.size(); ++d) {
    padding[d].low -= bounds[d].start;
    padding[d].high -= sizes(at.first)[d] - bounds[d].limit;
    if (bounds[d].stride != 1 || padding[d].low < 0 || padding[d].high < 0) return {};
  }
  return at.build.pad(at.first.operand(0), at.first.operand(1), padding);
}

Instruction slice_of_slice(const Site& at) {
  if (!is(at.first, kSlice) || !is_small_slice(at.root) || !is_small_slice(at.first)) return {};
  const Bounds inner = at.first.slice();
  Bounds bounds = at.root.slice();
  for (int64_t d = 0; d < at.shape.rank(); ++d) {
    bounds[d] = run_of(inner[d].start + bounds[d].start * inner[d].stride, at.shape.dimension(d),
                       inner[d].stride * bounds[d].stride);
  }
  return at.build.slice(at.first.operand(0), bounds);
}

Instruction slice_of_concatenate(const Site& at) {
  if (!at.first.is(kConcatenate) || at.first.operand_count() > kMaxScannedOperands) return {};
  if (!is_plain(at.first) || !is_small_slice(at.root)) return {};
  const int64_t d = at.first.integer(Attr::kDimensions);
  Bounds bounds = at.root.slice();
  const SliceDimension wanted = run_of(bounds[d].start, at.shape.dimension(d), bounds[d].stride);
  std::vector<Instruction> read;
  int64_t begin = 0, end = 0, offset = 0;
  for (const Instruction part : at.first.operands()) {
    const int64_t next = offset + sizes(part)[d];
    if (offset < wanted.limit && next > wanted.start) {
      if (read.empty()) begin = offset;
      read.push_back(part);
      end = next;
    }
    offset = next;
  }
  bounds[d] = {wanted.start - begin, wanted.limit - begin, wanted.stride};
  if (read.size() == 1) return at.build.slice(read[0], bounds);
  const bool is_whole = count(at.first) / offset * (end - begin) == at.shape.element_count();
  if (read.size() == at.first.operand_count() || !(is_whole || dies(at.first))) return {};
  return at.build.slice(at.build.concatenate(read, d), bounds);
}

Instruction slice_of_reverse(const Site& at) {
  if (!is(at.first, kReverse) || !is_small_slice(at.root)) return {};
  Bounds bounds = at.root.slice();
  Ints reversed;
  for (int64_t d = 0; d < at.shape.rank(); ++d) {
    if (!contains(peek(at.first, Attr::kDimensions), d)) continue;
    const int64_t length = at.shape.dimension(d);
    const int64_t last = bounds[d].start + (length - 1) * bounds[d].stride;
    bounds[d] = run_of(sizes(at.first)[d] - 1 - last, length, bounds[d].stride);
    if (length > 1) reversed.push_back(d);
  }
  if (!reversed.empty() && !dies(at.first)) return {};
  const Instruction part = at.build.slice(at.first.operand(0), bounds);
  return reversed.empty() ? part : at.build.reverse(part, reversed);
}

}  // namespace

Family slice_rules() {
  return {
      {"slice-identity",
       "a slice of everything goes",
       {kSlice},
       Needs::kPlain,
       operand_if_same_size},
      {"slice-in-padding",
       "a slice that reads only padding becomes a broadcast of its value",
       {kSlice},
       Needs::kPlain,
       slice_in_padding},
      {"slice-undoes-pad",
       "a slice that reads just what was padded becomes that",
       {kSlice},
       Needs::kPlain,
       slice_undoes_pad},
      {"slice-inside-pad",
       "a slice that reads no padding becomes a slice of what was padded",
       {kSlice},
       Needs::kPlain,
       slice_inside_pad},
      {"slice-across-pad",
       "a slice that trims only padding becomes a smaller pad",
       {kSlice},
       Needs::kPlain,
       slice_across_pad},
      {"slice-of-slice", "two slices become one", {kSlice}, Needs::kPlain, slice_of_slice},
      {"slice-of-concatenate",
       "a slice of a concatenation drops the parts that it does not read",
       {kSlice},
       Needs::kPlain,
       slice_of_concatenate},
      {"slice-of-reverse",
       "a slice of a reversal is taken first",
       {kSlice},
       Needs::kPlain,
       slice_of_reverse},
  };
}

}  // namespace hlod::algsimp
