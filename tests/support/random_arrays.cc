// The rules of `random_module` for operations that change an array's shape or order.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "ir/core/element_codec.h"
#include "ir/eval/indexing.h"
#include "tests/support/random_terms.h"

namespace hlod::test {
namespace {

using enum ElementType;
using absl::StrCat;
using eval::pick;

Shape with_sizes(const Shape& shape, const Ints& sizes) {
  return Shape::array(shape.type(), sizes);
}

Shape with_size(const Shape& shape, int64_t dimension, int64_t size) {
  Ints sizes = shape.dimensions();
  sizes[dimension] = size;
  return with_sizes(shape, sizes);
}

std::string dimensions(const Ints& list) { return "dimensions=" + index_text(list); }

// How long `size` elements are with `step - 1` between each two.
int64_t spread(int64_t size, int64_t step) { return size == 0 ? 0 : (size - 1) * step + 1; }

}  // namespace

RandomTerms::Monoid RandomTerms::any_monoid(ElementType type) {
  const bool is_real = is_float(type);
  const auto [opcode, identity] =
      type == kPred
          ? one_of<std::pair<std::string, std::string>>({{"and", "true"}, {"or", "false"}})
          : one_of<std::pair<std::string, std::string>>(
                {{"add", "0"},
                 {"maximum", is_real ? "-inf" : StrCat(lowest_integer(type))},
                 {"minimum", is_real ? "inf" : StrCat(highest_integer(type))}});
  const Term parameter{"", Shape::scalar(type)};
  out_.open(ModuleWriter::Inputs::kParameters);
  const std::string name =
      out_.close(out_.add(parameter.shape, opcode, {out_.input(parameter), out_.input(parameter)}))
          .name;
  return {"to_apply=" + name, scalar(type, identity)};
}

// Appends a start for each dimension of the first operand, in range or not.
std::vector<Term> RandomTerms::with_indices(std::vector<Term> operands) {
  const bool are_constant = random_.one_in(2);
  for (int64_t d = 0; d < operands[0].shape.rank(); ++d) {
    operands.push_back(are_constant ? scalar(kS32, StrCat(random_.between(-1, 4)))
                                    : leaf(Shape::scalar(kS32)));
  }
  return operands;
}

Term RandomTerms::iota(const Shape& shape) {
  return out_.add(shape, "iota", {},
                  StrCat("iota_dimension=", random_.between(0, shape.rank() - 1)));
}

Term RandomTerms::broadcast(const Shape& shape) {
  Ints kept;
  for (int64_t d = 0; d < shape.rank(); ++d) {
    if (random_.one_in(2)) kept.push_back(d);
  }
  return out_.add(shape, "broadcast", {term(with_sizes(shape, pick(shape.dimensions(), kept)))},
                  dimensions(kept));
}

Term RandomTerms::reshape(const Shape& shape) {
  Ints sizes;
  for (const int64_t size : shape.dimensions()) {
    if (!sizes.empty() && (sizes.size() >= 3 || random_.one_in(3))) {
      sizes.back() *= size;
    } else if (size % 2 == 0 && random_.one_in(2)) {
      sizes.insert(sizes.end(), {2, size / 2});
    } else if (size != 1 || random_.one_in(2)) {
      sizes.push_back(size);
    }
  }
  if (sizes.size() < 4 && random_.one_in(3))
    sizes.insert(sizes.begin() + random_.between(0, std::ssize(sizes)), 1);
  return out_.add(shape, "reshape", {term(with_sizes(shape, sizes))});
}

Term RandomTerms::transpose(const Shape& shape) {
  const Ints order = any_permutation(shape.rank());
  return out_.add(
      shape, "transpose",
      {term(with_sizes(shape, pick(shape.dimensions(), eval::inverse_permutation(order))))},
      dimensions(order));
}

Term RandomTerms::reverse(const Shape& shape) {
  Ints reversed = any_permutation(shape.rank());
  reversed.resize(random_.between(0, shape.rank()));
  return out_.add(shape, "reverse", {term(shape)}, dimensions(reversed));
}

Term RandomTerms::slice(const Shape& shape) {
  Ints sizes;
  std::vector<std::string> ranges;
  for (const int64_t size : shape.dimensions()) {
    const int64_t start = one_of({0, 0, 1, 2}), stride = one_of({1, 1, 1, 2, 3});
    const int64_t limit = start + spread(size, stride);
    ranges.push_back(StrCat("[", start, ":", limit, ":", stride, "]"));
    sizes.push_back(limit + one_of({0, 0, 1}));
  }
  return out_.add(shape, "slice", {term(with_sizes(shape, sizes))},
                  "slice={" + absl::StrJoin(ranges, ", ") + "}");
}

Term RandomTerms::pad(const Shape& shape) {
  Ints sizes;
  std::vector<std::string> paddings;
  for (const int64_t size : shape.dimensions()) {
    const int64_t low = one_of({0, 0, 0, 1, 2, -1}), interior = one_of({0, 0, 0, 1, 2});
    sizes.push_back(std::max<int64_t>(0, size - low + one_of({0, 0, -1, 1})) / (interior + 1));
    paddings.push_back(
        StrCat(low, "_", size - low - spread(sizes.back(), interior + 1), "_", interior));
  }
  const Term operand = term(with_sizes(shape, sizes));
  const Term value =
      random_.one_in(2) ? scalar(shape.type(), "0") : leaf(Shape::scalar(shape.type()));
  return out_.add(shape, "pad", {operand, value}, "padding=" + absl::StrJoin(paddings, "x"));
}

Term RandomTerms::concatenate(const Shape& shape) {
  const int64_t d = random_.between(0, shape.rank() - 1);
  std::vector<Term> parts;
  for (int64_t left = shape.dimension(d); left > 0 || parts.empty();
       left -= parts.back().shape.dimension(d)) {
    parts.push_back(term(with_size(shape, d, parts.size() == 2 ? left : random_.between(0, left))));
  }
  return out_.add(shape, "concatenate", parts, dimensions({d}));
}

Term RandomTerms::dynamic_slice(const Shape& shape) {
  Ints sizes = shape.dimensions();
  for (int64_t& size : sizes) size += random_.between(0, 2);
  return out_.add(shape, "dynamic-slice", with_indices({term(with_sizes(shape, sizes))}),
                  "dynamic_slice_sizes=" + index_text(shape.dimensions()));
}

Term RandomTerms::dynamic_update_slice(const Shape& shape) {
  Ints sizes = shape.dimensions();
  for (int64_t& size : sizes)
    size -= size > 1 && random_.one_in(2) ? random_.between(1, size - 1) : 0;
  return out_.add(shape, "dynamic-update-slice",
                  with_indices({term(shape), term(with_sizes(shape, sizes))}));
}

// Takes along one dimension.
Term RandomTerms::gather(const Shape& shape) {
  const int64_t d = random_.between(0, shape.rank() - 1);
  const Shape table = with_size(shape, d, random_.between(1, 4));
  return out_.add(shape, "gather", {term(table), term(Shape::array(kS32, {shape.dimension(d)}))},
                  StrCat("offset_dims=", index_text(eval::other_dimensions(shape.rank(), Ints{d})),
                         ", collapsed_slice_dims={", d, "}, start_index_map={", d,
                         "}, index_vector_dim=1, slice_sizes=",
                         index_text(with_size(shape, d, 1).dimensions())));
}

Term RandomTerms::scatter(const Shape& shape) {
  const int64_t d = random_.between(0, shape.rank() - 1), count = any_size();
  const std::string to_apply = any_monoid(shape.type()).to_apply;
  return out_.add(
      shape, "scatter",
      {term(shape), term(Shape::array(kS32, {count})), term(with_size(shape, d, count))},
      StrCat("update_window_dims=", index_text(eval::other_dimensions(shape.rank(), Ints{d})),
             ", inserted_window_dims={", d, "}, scatter_dims_to_operand_dims={", d,
             "}, index_vector_dim=1, ", to_apply));
}

Term RandomTerms::reduce(const Shape& shape) {
  const int64_t rank = shape.rank() + one_of({0, 1, 1, 1, 2});
  Ints reduced = any_permutation(rank), sizes = shape.dimensions();
  reduced.resize(rank - shape.rank());
  std::ranges::sort(reduced);
  for (const int64_t d : reduced) sizes.insert(sizes.begin() + d, any_size());
  const Monoid monoid = any_monoid(shape.type());
  return out_.add(shape, "reduce", {term(with_sizes(shape, sizes)), monoid.identity},
                  dimensions(reduced) + ", " + monoid.to_apply);
}

Term RandomTerms::reduce_window(const Shape& shape) {
  if (shape.element_count() == 0) return leaf(shape);
  Ints sizes, window, strides, dilations;
  std::vector<std::string> paddings;
  for (const int64_t size : shape.dimensions()) {
    window.push_back(one_of({1, 1, 2, 3}));
    strides.push_back(one_of({1, 1, 1, 2}));
    dilations.push_back(one_of({1, 1, 1, 2}));
    const int64_t padded = (size - 1) * strides.back() + spread(window.back(), dilations.back());
    const int64_t low = one_of({0, 0, 0, 1, -1});
    sizes.push_back(std::max<int64_t>(1, padded - low - one_of({0, 0, 1})));
    paddings.push_back(StrCat(low, "_", padded - low - sizes.back()));
  }
  const Monoid monoid = any_monoid(shape.type());
  return out_.add(shape, "reduce-window", {term(with_sizes(shape, sizes)), monoid.identity},
                  StrCat("window={size=", absl::StrJoin(window, "x"), " stride=",
                         absl::StrJoin(strides, "x"), " pad=", absl::StrJoin(paddings, "x"),
                         " rhs_dilate=", absl::StrJoin(dilations, "x"), "}, ", monoid.to_apply));
}

Term RandomTerms::dot(const Shape& shape) {
  const IntSpan result = shape.dimensions();
  const int64_t batches = random_.one_in(3) ? random_.between(0, shape.rank()) : 0;
  const int64_t split = random_.between(batches, shape.rank());
  const Ints batch = eval::other_dimensions(batches, {});
  const Ints summed = random_.one_in(5) ? Ints{} : Ints{any_size()};
  std::vector<Term> operands;
  std::vector<std::string> attributes;
  for (const std::string side : {"lhs", "rhs"}) {
    const IntSpan free =
        side == "lhs" ? result.subspan(batches, split - batches) : result.subspan(split);
    Ints sizes = eval::joined({result.first(batches), free});
    const int64_t position = random_.between(batches, std::ssize(sizes));
    sizes.insert(sizes.begin() + position, summed.begin(), summed.end());
    operands.push_back(term(with_sizes(shape, sizes)));
    attributes.push_back(StrCat(side, "_batch_dims=", index_text(batch), ", ", side,
                                "_contracting_dims=", index_text(Ints(summed.size(), position))));
  }
  return out_.add(shape, "dot", operands, absl::StrJoin(attributes, ", "));
}

// Stable and in total order, so that it has one right result.
Term RandomTerms::sort(const Shape& shape) {
  std::vector<Term> operands = {term(shape)};
  if (random_.one_in(2)) operands.insert(operands.begin(), leaf(shape.with_type(any_type())));
  out_.open(ModuleWriter::Inputs::kParameters);
  for (size_t i = 0; i < 2 * operands.size(); ++i)
    out_.input({"", Shape::scalar(operands[i / 2].shape.type())});
  const std::string order = StrCat("direction=", one_of({"LT", "GT"}),
                                   is_float(operands[0].shape.type()) ? ", type=TOTALORDER" : "");
  const std::string comparator = out_.close(out_.add(Shape::scalar(kPred), "compare",
                                                     {out_.inputs()[0], out_.inputs()[1]}, order))
                                     .name;
  const std::string attributes = dimensions({random_.between(0, shape.rank() - 1)}) +
                                 ", is_stable=true, to_apply=" + comparator;
  if (operands.size() == 1) return out_.add(shape, "sort", operands, attributes);
  return out_.element(out_.add(tuple_shape_of(operands), "sort", operands, attributes), 1);
}

}  // namespace hlod::test
