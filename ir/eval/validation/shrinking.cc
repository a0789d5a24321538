#include "ir/eval/validation/shrinking.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "ir/core/attribute_views.h"
#include "ir/core/transaction.h"
#include "ir/eval/evaluator.h"
#include "ir/eval/indexing.h"
#include "ir/eval/validation/scaling.h"
#include "ir/eval/validation/size_relations.h"
#include "ir/syntax/attribute_parser.h"
#include "ir/verify/shape_inference.h"

namespace hlod::eval {
namespace {

// A region with no larger array runs as it is.
constexpr int64_t kMostElementsUnshrunk = 1024;

void collect_array_dimensions(const Shape& shape, IntSpan& dimensions, std::vector<Ints>& arrays) {
  for (const Shape& element : shape.elements())
    collect_array_dimensions(element, dimensions, arrays);
  if (shape.rank() > 0) arrays.emplace_back(dimensions.begin(), dimensions.begin() + shape.rank());
  dimensions = dimensions.subspan(shape.rank());
}

// Takes its dimensions off the front.
Shape scaled_shape(const Shape& shape, IntSpan& dimensions, const Scaling& scaling) {
  if (shape.is_tuple()) {
    std::vector<Shape> elements;
    for (const Shape& element : shape.elements())
      elements.push_back(scaled_shape(element, dimensions, scaling));
    return Shape::tuple(std::move(elements));
  }
  Ints sizes = shape.dimensions();
  for (size_t d = 0; d < sizes.size(); ++d) sizes[d] = scaling.scaled(dimensions[d], sizes[d]);
  dimensions = dimensions.subspan(sizes.size());
  return sizes == shape.dimensions() ? shape : Shape::array(shape.type(), sizes, shape.layout());
}

// `pattern` for each dimension, with a digit standing for that field.
std::string per_dimension(IntSpan numbers, size_t fields, std::string_view pattern,
                          const char* separator) {
  std::vector<std::string> parts;
  for (size_t first = 0; first < numbers.size(); first += fields) {
    std::string& part = parts.emplace_back();
    for (const char c : pattern)
      part += c >= '0' && c <= '9' ? absl::StrCat(numbers[first + (c - '0')]) : std::string(1, c);
  }
  return absl::StrJoin(parts, separator);
}

Attribute attribute_from(Attr key, Ints numbers) {
  if (key == Attr::kSlice)
    return parse_attribute("{" + per_dimension(numbers, 3, "[0:1:2]", ",") + "}", key);
  if (key == Attr::kPadding) return parse_attribute(per_dimension(numbers, 3, "0_1_2", "x"), key);
  if (key != Attr::kWindow) return list_attribute(key, std::move(numbers));
  const auto field = [&](std::string_view pattern) {
    return per_dimension(numbers, 7, pattern, "x");
  };
  return parse_attribute(
      absl::StrCat("{size=", field("0"), " stride=", field("1"), " pad=", field("2_3"),
                   " lhs_dilate=", field("4"), " rhs_dilate=", field("5"),
                   " rhs_reversal=", field("6"), "}"),
      key);
}

void scale_shapes(Module& module, std::span<const InstructionId> ids,
                  const SizeRelations& relations, const Scaling& scaling) {
  for (const InstructionId id : ids) {
    Instruction instruction = module[id];
    IntSpan dimensions = relations.dimensions(id);
    instruction.shape = scaled_shape(instruction.shape, dimensions, scaling);
    if (instruction.shape == module[id].shape) continue;
    if (instruction.opcode == Opcode::kConstant)
      instruction.literal = Shared(filled(instruction.shape, *instruction.literal));
    module.update(id, std::move(instruction));
  }
}

void scale_offsets(Module& module, const SizeRelations& relations, const Scaling& scaling) {
  std::map<std::pair<InstructionId, Attr>, Ints> attributes;
  for (const auto& [id, key, position, dimension] : relations.attribute_numbers) {
    int64_t& number =
        attributes.try_emplace({id, key}, module[id].attributes.ints(key)).first->second[position];
    number = scaling.scaled(dimension, number);
  }
  for (auto& [place, numbers] : attributes) {
    Instruction instruction = module[place.first];
    instruction.attributes.set(attribute_from(place.second, std::move(numbers)));
    module.update(place.first, std::move(instruction));
  }
  for (const auto& [id, operand, value, dimension] : relations.start_indices) {
    Instruction start = module.operand(id, operand);
    start.literal.unshared().set_integer(0, scaling.scaled(dimension, value));
    module.set_operand(id, operand, module.add(module.parent(id), std::move(start), id));
  }
}

// Kernels trust their shapes, so the verifier's rules have the last word.
void check_shapes(const Module& module, std::span<const InstructionId> ids) {
  for (const InstructionId id : ids) {
    if (module[id].opcode == Opcode::kParameter) continue;
    const std::optional<Shape> shape = infer_shape(module, module[id]);
    // A dot, for one, may declare a wider type than its rule gives.
    const bool agrees =
        !shape || (shape->is_array() ? shape->dimensions() == module[id].shape.dimensions()
                                     : fits(*shape, module[id].shape));
    if (!agrees) throw Error("its sizes do not scale together");
  }
}

}  // namespace

bool shrink(Module& module, ComputationId a, ComputationId b) {
  SizeRelations relations(module);
  for (size_t i = 0; i < module.parameters(a).size(); ++i) {
    relations.tie(relations.dimensions(module.parameters(a)[i]),
                  relations.dimensions(module.parameters(b)[i]));
  }
  relations.tie(relations.dimensions(module[a].root), relations.dimensions(module[b].root));

  std::vector<InstructionId> ids;
  std::vector<Ints> arrays;
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      ids.push_back(id);
      IntSpan dimensions = relations.dimensions(id);
      collect_array_dimensions(module[id].shape, dimensions, arrays);
    }
  }
  const auto is_large = [&](const Ints& array) {
    return product(pick(relations.sizes, array)) > kMostElementsUnshrunk;
  };
  if (std::ranges::none_of(arrays, is_large)) return false;

  for (const bool with_remainders : {true, false}) {
    Scaling scaling(module, relations, with_remainders);
    if (!scaling.reduce(arrays)) continue;
    Transaction attempt(module);
    try {
      scale_shapes(module, ids, relations, scaling);
      scale_offsets(module, relations, scaling);
      check_shapes(module, ids);
    } catch (const Error&) {
      continue;
    }
    attempt.commit();
    return true;
  }
  return false;
}

}  // namespace hlod::eval
