#include "ir/eval/kernels/matrix_product.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>
#include <utility>

#include "ir/eval/element.h"
#include "ir/eval/kernels/lanes.h"
#include "ir/eval/kernels/tile_product.h"

namespace hlod::eval {
namespace {

constexpr double kStepsPerProduct = 1.0 / 16;
// Three square blocks of doubles fit the second-level cache, and every tile divides them.
constexpr int64_t kBlock = 192;

int64_t blocks_in(int64_t size, int64_t block) { return (size + block - 1) / block; }

IntSpan block_of(const Ints& offsets, int64_t block, int64_t size) {
  return IntSpan(offsets).subspan(block * size, std::min(size, std::ssize(offsets) - block * size));
}

bool are_adjacent(IntSpan offsets) {
  return std::ranges::adjacent_find(offsets, [](int64_t a, int64_t b) { return b != a + 1; }) ==
         offsets.end();
}

// Where the sums go: an f32 is rounded at once, and any other type at the end.
struct SumWriter {
  template <typename Sum>
  void store(int64_t base, IntSpan offsets, const Sum* sums) const {
    if constexpr (std::is_same_v<Sum, double>) {
      if (is_f32) {
        for (const int64_t offset : offsets)
          as<float>(data)[base + offset] = static_cast<float>(*sums++);
        return;
      }
    }
    for (const int64_t offset : offsets) as<Sum>(data)[base + offset] = *sums++;
  }

  std::byte* data;
  bool is_f32;
};

// Four elements of one term, as doubles.
template <typename Element>
void store_quad(Element a, Element b, Element c, Element d, double* to) {
  using Elements [[gnu::vector_size(4 * sizeof(Element))]] = Element;
  using Doubles [[gnu::vector_size(32)]] = double;
  const Doubles quad = __builtin_convertvector((Elements{a, b, c, d}), Doubles);
  std::memcpy(to, &quad, sizeof quad);
}

// Lays out panels of `width` lines, term by term, as a tile reads them. The last line fills up its
// panel, whose further sums are dropped.
template <typename Element>
void pack(const Element* data, IntSpan lines, IntSpan terms, int64_t width, double* to) {
  const int64_t count = std::ssize(terms), last = std::ssize(lines) - 1;
  // It reads along the terms if they are adjacent, and otherwise along the lines.
  const int64_t run = count > 1 && terms[1] == terms[0] + 1 ? count : 8;
  for (int64_t begin = 0; begin < count; begin += run) {
    const IntSpan some = terms.subspan(begin, std::min(run, count - begin));
    for (int64_t first = 0; first <= last; first += width) {
      for (int64_t i = 0; i < width; i += 4) {
        const auto line = [&](int64_t n) { return data + lines[std::min(first + i + n, last)]; };
        const Element *a = line(0), *b = line(1), *c = line(2), *d = line(3);
        double* out = to + first * count + begin * width + i;
        if (b == a + 1 && c == a + 2 && d == a + 3) {
          for (const int64_t k : some)
            store_quad(a[k], a[k + 1], a[k + 2], a[k + 3], std::exchange(out, out + width));
        } else {
          for (const int64_t k : some)
            store_quad(a[k], b[k], c[k], d[k], std::exchange(out, out + width));
        }
      }
    }
  }
}

template <typename Element>
void multiply_in_blocks(const Element* lhs, const Element* rhs, const MatrixProduct& product,
                        SumWriter writer) {
  const TileProduct tile = tile_product(/*are_products_exact=*/std::is_same_v<Element, float>);
  const int64_t down = blocks_in(product.rows.size(), kBlock),
                across = blocks_in(product.columns.size(), kBlock);
  const int64_t height = std::min(kBlock, blocks_in(product.rows.size(), tile.rows) * tile.rows);
  const int64_t width =
      std::min(kBlock, blocks_in(product.columns.size(), tile.columns) * tile.columns);
  const int64_t depth = std::min(kBlock, product.terms.size());
  const double nanoseconds = 0.1 * static_cast<double>(height * width * product.terms.size());
  for_each_range(
      std::ssize(product.batches) * down * across, nanoseconds, [&](int64_t begin, int64_t end) {
        std::vector<double> left(height * depth), right(width * depth), sums;
        for (int64_t task = begin; task < end; ++task) {
          const MatrixProduct::Batch batch = product.batches[task / (down * across)];
          const int64_t row_block = task / across % down, column_block = task % across;
          const IntSpan rows = block_of(product.rows.first, row_block, kBlock);
          const IntSpan columns = block_of(product.columns.first, column_block, kBlock);
          sums.assign(height * width, 0);
          for (int64_t block = 0; block < blocks_in(product.terms.size(), kBlock); ++block) {
            const IntSpan terms = block_of(product.terms.first, block, kBlock);
            const int64_t count = std::ssize(terms);
            pack(lhs + batch.lhs, rows, terms, tile.rows, left.data());
            pack(rhs + batch.rhs, columns, block_of(product.terms.second, block, kBlock),
                 tile.columns, right.data());
            for (int64_t j = 0; j < std::ssize(columns); j += tile.columns) {
              for (int64_t i = 0; i < std::ssize(rows); i += tile.rows)
                tile.add(&left[i * count], &right[j * count], count, &sums[i * width + j], width);
            }
          }
          const IntSpan places = block_of(product.columns.second, column_block, kBlock);
          const bool is_run = writer.is_f32 && are_adjacent(places);
          for (int64_t i = 0; i < std::ssize(rows); ++i) {
            const int64_t base = batch.result + product.rows.second[row_block * kBlock + i];
            if (is_run) {
              narrow(ElementType::kF32, &sums[i * width],
                     writer.data + (base + places[0]) * sizeof(float), std::ssize(places));
            } else {
              writer.store(base, places, &sums[i * width]);
            }
          }
        }
      });
}

// For the first 8 of `starts`: sums[i] += data[starts[i] + k] * weights[k], for each k below
// `terms`, a multiple of 4. Two rows share a vector, so that each sum keeps the order of its terms.
void add_row_products(const float* data, IntSpan starts, const double* weights, size_t terms,
                      double* sums) {
  using Floats [[gnu::vector_size(16)]] = float;
  using Pair [[gnu::vector_size(16)]] = double;
  Pair pairs[4];
  std::memcpy(pairs, sums, sizeof pairs);
  const IntSpan next = starts.size() >= 16 ? starts.subspan(8) : starts;
  for (size_t k = 0; k < terms; k += 4) {
    // Rows are too short for the processor to see them coming.
    __builtin_prefetch(data + next[k / 2 % 8] + k);
    __builtin_prefetch(data + next[k / 2 % 8 + 1] + k);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      Floats a, b;
      std::memcpy(&a, data + starts[2 * i] + k, sizeof a);
      std::memcpy(&b, data + starts[2 * i + 1] + k, sizeof b);
      using Doubles [[gnu::vector_size(32)]] = double;
      const Doubles low =
          __builtin_convertvector(__builtin_shufflevector(a, b, 0, 4, 1, 5), Doubles);
      const Doubles high =
          __builtin_convertvector(__builtin_shufflevector(a, b, 2, 6, 3, 7), Doubles);
      Pair columns[4];
      std::memcpy(columns, &low, sizeof low);
      std::memcpy(columns + 2, &high, sizeof high);
#pragma GCC unroll 4
      for (int j = 0; j < 4; ++j) pairs[i] += columns[j] * weights[k + j];
    }
  }
  std::memcpy(sums, pairs, sizeof pairs);
}

// For a matrix times a vector, where packing would cost more than the products; and for the rarer
// types.
template <typename Element, typename Sum>
void multiply_by_columns(const Element* lhs, const Element* rhs, const MatrixProduct& product,
                         SumWriter writer) {
  const int64_t down = blocks_in(product.rows.size(), kLanes), columns = product.columns.size();
  const auto nanoseconds =
      static_cast<double>(std::min(kLanes, product.rows.size()) * product.terms.size());
  for_each_range(
      std::ssize(product.batches) * columns * down, nanoseconds, [&](int64_t begin, int64_t end) {
        std::vector<Sum> weights(product.terms.size()), sums;
        for (int64_t task = begin; task < end; ++task) {
          const MatrixProduct::Batch batch = product.batches[task / (columns * down)];
          const int64_t column = task / down % columns, block = task % down;
          for (size_t k = 0; k < weights.size() && (task == begin || block == 0); ++k)
            weights[k] = rhs[batch.rhs + product.columns.first[column] + product.terms.second[k]];
          const IntSpan rows = block_of(product.rows.first, block, kLanes);
          sums.assign(rows.size(), Sum{});
          add_weighted_sums(lhs + batch.lhs, rows, product.terms.first, weights.data(),
                            sums.data());
          writer.store(batch.result + product.columns.second[column],
                       block_of(product.rows.second, block, kLanes), sums.data());
        }
      });
}

template <typename Element, typename Sum>
void multiply(const Literal& lhs, const Literal& rhs, const MatrixProduct& product,
              SumWriter writer) {
  const Element *a = as<Element>(lhs.bytes().data()), *b = as<Element>(rhs.bytes().data());
  if constexpr (std::is_same_v<Sum, double>) {
    if (product.columns.size() > 3) return multiply_in_blocks(a, b, product, writer);
  }
  multiply_by_columns<Element, Sum>(a, b, product, writer);
}

ElementType operand_type_for(const Literal& lhs, const Literal& rhs, ElementType result) {
  if (is_complex(result)) return ElementType::kC128;
  if (is_exact(result)) return ElementType::kS64;
  const auto fits_f32 = [](ElementType type) {
    return is_float(type) && type != ElementType::kF64;
  };
  return fits_f32(lhs.shape().type()) && fits_f32(rhs.shape().type()) ? ElementType::kF32
                                                                      : ElementType::kF64;
}

}  // namespace

template <typename Element, typename Sum>
void add_weighted_sums(const Element* data, IntSpan starts, IntSpan terms, const Sum* weights,
                       Sum* sums) {
  // Several sums at once hide the latency of each addition.
  constexpr int64_t kTogether = 8;
  const int64_t count = std::ssize(starts), whole = count & ~(kTogether - 1);
  const auto weight = [&](size_t k) { return weights ? weights[k] : Sum{1}; };
  const bool is_across = are_adjacent(starts);
  [[maybe_unused]] const bool is_along = whole > 0 && are_adjacent(terms);
  for (size_t k = 0; is_across && whole > 0 && k < terms.size(); ++k) {
    const Element* __restrict row = data + starts[0] + terms[k];
    Sum* __restrict to = sums;
    const Sum factor = weight(k);
    for (int64_t i = 0; i < whole; ++i) to[i] += row[i] * factor;
  }
  for (int64_t first = 0; !is_across && first < whole; first += kTogether) {
    size_t k = 0;
    if constexpr (std::is_same_v<Element, float>) {
      if (is_along && weights && !terms.empty()) {
        k = terms.size() & ~size_t{3};
        add_row_products(data + terms[0], starts.subspan(first), weights, k, sums + first);
      }
    }
    std::array<Sum, kTogether> some;
    std::copy_n(sums + first, kTogether, some.begin());
    for (; k < terms.size(); ++k) {
      const Element* column = data + terms[k];
      const Sum factor = weight(k);
#pragma GCC unroll 8
      for (int64_t i = 0; i < kTogether; ++i) some[i] += column[starts[first + i]] * factor;
    }
    std::ranges::copy(some, sums + first);
  }
  for (int64_t i = whole; i < count; ++i) {
    Sum sum = sums[i];
    for (size_t k = 0; k < terms.size(); ++k) sum += data[starts[i] + terms[k]] * weight(k);
    sums[i] = sum;
  }
}
template void add_weighted_sums(const float*, IntSpan, IntSpan, const double*, double*);
template void add_weighted_sums(const double*, IntSpan, IntSpan, const double*, double*);

Multiplier::Multiplier(const Literal& lhs, const Literal& rhs, Shape result, Budget& budget,
                       Overflow overflow)
    : shape_(std::move(result)),
      budget_(budget),
      overflow_(overflow),
      operand_type_(operand_type_for(lhs, rhs, shape_.type())),
      lhs_(in_operand_type(lhs, converted_lhs_)),
      rhs_(in_operand_type(rhs, converted_rhs_)) {
  const bool is_wide = shape_.type() != ElementType::kF32;
  const Shape sums =
      is_wide ? shape_.with_type(is_float(shape_.type()) ? ElementType::kF64 : operand_type_)
              : shape_;
  budget.require(value_bytes(sums));
  sums_ = Literal(sums);
}

const Literal* Multiplier::in_operand_type(const Literal& operand,
                                           std::optional<Literal>& converted) {
  budget_.spend(static_cast<double>(operand.shape().element_count()));
  if (operand.shape().type() == operand_type_) return &operand;
  const Shape shape = operand.shape().with_type(operand_type_);
  budget_.require(2 * value_bytes(shape));
  return &converted.emplace(convert_array(operand, shape));
}

void Multiplier::compute(MatrixProduct product) {
  budget_.spend(
      static_cast<double>(std::ssize(product.batches) * product.terms.size()) *
      (1 + kStepsPerProduct * static_cast<double>(product.rows.size() * product.columns.size())));
  const Literal *lhs = lhs_, *rhs = rhs_;
  if (product.rows.size() < std::min<int64_t>(product.columns.size(), 4)) {
    std::swap(lhs, rhs);
    std::swap(product.rows, product.columns);
    std::swap(product.terms.first, product.terms.second);
    for (MatrixProduct::Batch& batch : product.batches) std::swap(batch.lhs, batch.rhs);
  }
  const SumWriter writer{sums_.bytes().data(), shape_.type() == ElementType::kF32};
  if (operand_type_ == ElementType::kF32)
    return multiply<float, double>(*lhs, *rhs, product, writer);
  if (operand_type_ == ElementType::kF64)
    return multiply<double, double>(*lhs, *rhs, product, writer);
  if (operand_type_ == ElementType::kS64)
    return multiply<uint64_t, uint64_t>(*lhs, *rhs, product, writer);
  multiply<Complex, Complex>(*lhs, *rhs, product, writer);
}

Literal Multiplier::finish() && {
  const ElementType type = shape_.type();
  if (sums_.shape().type() == type) return std::move(sums_);
  if (overflow_ == kSaturate && is_integer(type) && bit_width(type) < 64) {
    for (int64_t& sum : std::span(as<int64_t>(sums_.bytes().data()), shape_.element_count()))
      sum = std::clamp(sum, lowest_integer(type), highest_integer(type));
  }
  return convert_array(sums_, shape_);
}

}  // namespace hlod::eval
