#include "ir/eval/kernels/lanes.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "ir/core/element_codec.h"
#include "ir/eval/element.h"
#include "support/check.h"
#include "support/threads.h"

namespace hlod::eval {
namespace {

template <typename In, typename Out>
void cast_lanes(const In* from, Out* to, int64_t count) {
  map_lanes(from, from, to, count, [](In value, In) { return value; });
}

}  // namespace

void widen(ElementType type, const std::byte* from, double* to, int64_t count) {
  if (type == ElementType::kF32) return cast_lanes(as<float>(from), to, count);
  if (type == ElementType::kF64) return cast_lanes(as<double>(from), to, count);
  if (type == ElementType::kBF16) {
    return map_lanes(as<uint16_t>(from), as<uint16_t>(from), to, count,
                     [](uint32_t bits, uint32_t) { return std::bit_cast<float>(bits << 16); });
  }
  for (int64_t i = 0; i < count; ++i)
    to[i] = decode_float(type, load_bits(from, byte_width(type), i));
}

void widen(ElementType type, const std::byte* from, int64_t* to, int64_t count) {
  if (type == ElementType::kS32) return cast_lanes(as<int32_t>(from), to, count);
  if (type == ElementType::kU32) return cast_lanes(as<uint32_t>(from), to, count);
  if (type == ElementType::kPred) return cast_lanes(as<uint8_t>(from), to, count);
  if (bit_width(type) == 64) return cast_lanes(as<int64_t>(from), to, count);
  for (int64_t i = 0; i < count; ++i)
    to[i] = wrap_integer(type, load_bits(from, byte_width(type), i));
}

void narrow(ElementType type, const double* from, std::byte* to, int64_t count) {
  if (type == ElementType::kF32) return cast_lanes(from, as<float>(to), count);
  if (type == ElementType::kF64) return cast_lanes(from, as<double>(to), count);
  for (int64_t i = 0; i < count; ++i)
    store_bits(to, byte_width(type), i, encode_float(type, from[i]));
}

void narrow(ElementType type, const int64_t* from, std::byte* to, int64_t count) {
  if (bit_width(type) == 32) return cast_lanes(from, as<uint32_t>(to), count);
  if (bit_width(type) == 64) return cast_lanes(from, as<int64_t>(to), count);
  if (type == ElementType::kPred)
    return map_lanes(from, from, as<uint8_t>(to), count, [](int64_t a, int64_t) { return a != 0; });
  for (int64_t i = 0; i < count; ++i)
    store_bits(to, byte_width(type), i, wrap_integer(type, from[i]));
}

void convert_lanes(ElementType from_type, const std::byte* from, ElementType to_type, std::byte* to,
                   int64_t count) {
  HLOD_DCHECK(count <= kLanes || from_type == to_type);
  Lanes<double> reals;
  Lanes<int64_t> integers;
  if (from_type == to_type) {
    std::memcpy(to, from, count * byte_width(to_type));
  } else if (is_float(from_type) && is_float(to_type)) {
    widen(from_type, from, reals.data(), count);
    narrow(to_type, reals.data(), to, count);
  } else if (is_exact(from_type) && is_exact(to_type)) {
    widen(from_type, from, integers.data(), count);
    narrow(to_type, integers.data(), to, count);
  } else if (is_exact(from_type) && bit_width(from_type) <= 32 && is_float(to_type)) {
    widen(from_type, from, integers.data(), count);
    cast_lanes(integers.data(), reals.data(), count);
    narrow(to_type, reals.data(), to, count);
  } else {
    const ElementReader reader(from, from_type);
    const ElementWriter writer(to, to_type);
    for (int64_t i = 0; i < count; ++i)
      writer.set(i, convert_element(reader[i], from_type, to_type));
  }
}

void gather_lanes(int width, const std::byte* array, int64_t base, IntSpan offsets,
                  std::byte* lanes) {
  with_word(width, [&]<typename Word>(Word) {
    Word* to = as<Word>(lanes);
    for (const int64_t offset : offsets) *to++ = as<Word>(array)[base + offset];
  });
}

void scatter_lanes(int width, const std::byte* lanes, std::byte* array, int64_t base,
                   IntSpan offsets) {
  with_word(width, [&]<typename Word>(Word) {
    const Word* from = as<Word>(lanes);
    for (const int64_t offset : offsets) as<Word>(array)[base + offset] = *from++;
  });
}

void for_each_range(int64_t count, double nanoseconds_each,
                    absl::FunctionRef<void(int64_t, int64_t)> work) {
  constexpr double kNanosecondsPerRange = 2e5;
  const double total = static_cast<double>(count) * nanoseconds_each;
  if (total < 2 * kNanosecondsPerRange) return work(0, count);
  const auto most =
      static_cast<double>(std::min<int64_t>(count, 8 * static_cast<int64_t>(core_count())));
  const auto ranges = static_cast<int64_t>(std::min(most, total / kNanosecondsPerRange));
  const int64_t length = (count + ranges - 1) / ranges;
  parallel_for((count + length - 1) / length, WorkEstimate(total), [&](size_t range) {
    const int64_t begin = static_cast<int64_t>(range) * length;
    work(begin, std::min(count, begin + length));
  });
}

}  // namespace hlod::eval
