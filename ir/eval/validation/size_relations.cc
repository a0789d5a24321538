#include "ir/eval/validation/size_relations.h"

#include <algorithm>

#include "ir/core/attribute_views.h"
#include "ir/eval/indexing.h"
#include "ir/verify/window_keys.h"

namespace hlod::eval {
namespace {

size_t total_rank(std::span<const Shape> shapes) {
  size_t rank = 0;
  for (const Shape& shape : shapes) rank += shape.rank() + total_rank(shape.elements());
  return rank;
}

bool has_one_value(const Literal& literal) {
  if (!literal.shape().is_array() || literal.is_elided()) return false;
  const std::span<const std::byte> bytes = literal.bytes();
  const size_t width = std::min<size_t>(byte_width(literal.shape().type()), bytes.size());
  return std::ranges::equal(bytes.subspan(width), bytes.first(bytes.size() - width));
}

}  // namespace

SizeRelations::SizeRelations(const Module& module) : module_(module) {
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      add_dimensions(module[id].shape, dimensions_[id]);
      if (!relate_values_passed_on(id)) relate(id);
    }
  }
}

void SizeRelations::add_dimensions(const Shape& shape, Ints& dimensions) {
  for (const Shape& element : shape.elements()) add_dimensions(element, dimensions);
  for (int64_t d = 0; d < shape.rank(); ++d) {
    dimensions.push_back(std::ssize(sizes));
    parents_.push_back(std::ssize(sizes));
    sizes.push_back(shape.dimension(d));
    if (shape.dynamic_mask() != 0) pinned.push_back(dimensions.back());
  }
}

int64_t SizeRelations::representative(int64_t dimension) {
  while (parents_[dimension] != dimension)
    dimension = parents_[dimension] = parents_[parents_[dimension]];
  return dimension;
}

void SizeRelations::tie(IntSpan a, IntSpan b) {
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    const int64_t root = representative(a[i]);
    parents_[root] = representative(b[i]);
  }
}

// Ties dimension d of all its operands and results.
void SizeRelations::tie_all(InstructionId id, size_t pinned_at_end) {
  const Shape& shape = module_[id].shape;
  const size_t rank = (shape.tuple_size() > 0 ? shape.element(0) : shape).rank();
  const IntSpan results = dimensions(id), first = results.first(rank);
  for (size_t i = rank; rank > 0 && i < results.size(); i += rank) tie(first, results.subspan(i));
  for (const InstructionId operand : module_[id].operands) tie(first, dimensions(operand));
  pin(first.last(std::min(pinned_at_end, rank)));
}

void SizeRelations::relate_call(InstructionId id, size_t callee, size_t first_operand,
                                size_t operand_count) {
  const ComputationId computation = module_[id].callees[callee];
  const std::span<const InstructionId> parameters = module_.parameters(computation);
  for (size_t i = 0; i < std::min(operand_count, parameters.size()); ++i)
    tie(of_operand(id, first_operand + i), dimensions(parameters[i]));
  tie(dimensions(id), dimensions(module_[computation].root));
}

bool SizeRelations::relate_values_passed_on(InstructionId id) {
  using enum Opcode;
  const Instruction& instruction = module_[id];
  const IntSpan results = dimensions(id);
  Ints operands;
  switch (instruction.opcode) {
    case kCall:
    case kFusion:
      relate_call(id, 0, 0, instruction.operands.size());
      return true;
    case kConditional:
      for (size_t i = 0; i < instruction.callees.size(); ++i) relate_call(id, i, 1 + i, 1);
      return true;
    case kWhile:
      tie(results, of_operand(id, 0));
      for (size_t i = 0; i < 2; ++i) relate_call(id, i, 0, 1);
      return true;
    case kGetTupleElement: {
      const std::span<const Shape> elements = module_.operand(id, 0).shape.elements();
      const size_t earlier =
          total_rank(elements.first(instruction.attributes.integer(Attr::kIndex)));
      tie(results, IntSpan(of_operand(id, 0)).subspan(earlier));
      return true;
    }
    // clang-format off
    case kAllGatherDone: case kCollectivePermuteDone:
      operands = of_operand(id, 0);
      tie(results, IntSpan(operands).subspan(total_rank(module_.operand(id, 0).shape.elements().first(1))));
      return true;
    case kAddDependency: case kAllGather: case kAllGatherStart: case kAllReduce:
    case kAllReduceDone: case kAllReduceStart: case kAllToAll: case kCollectiveBroadcast:
    case kCollectivePermute: case kCollectivePermuteStart: case kCopy: case kCopyDone:
    case kCopyStart: case kDomain: case kOptBarrier: case kReduceScatter: case kTuple:
      // clang-format on
      break;
    default:
      return false;
  }
  for (const InstructionId operand : instruction.operands)
    operands.insert(operands.end(), dimensions(operand).begin(), dimensions(operand).end());
  // The state of an asynchronous start holds its operands, and then its results.
  for (size_t i = 0; !operands.empty() && i < results.size(); i += operands.size())
    tie(results.subspan(i), operands);
  if (instruction.attributes.flag(Attr::kHasDynamicRoot))
    pin(dimensions(instruction.operands.back()));
  if (instruction.attributes.ints(Attr::kDimensions).empty()) return true;
  // The number of devices stays as it is.
  const int64_t split = instruction.attributes.ints(Attr::kDimensions)[0];
  if (instruction.opcode == kAllToAll) pinned.push_back(results[split]);
  for (size_t i = 0; i < results.size(); ++i) {
    const int64_t operand = operands[i % operands.size()];
    if (sizes[operand] != sizes[results[i]]) exact.insert(exact.end(), {operand, results[i]});
  }
  return true;
}

void SizeRelations::relate(InstructionId id) {
  using enum Opcode;
  const Instruction& instruction = module_[id];
  const Ints& results = dimensions(id);
  const Ints& listed = instruction.attributes.ints(Attr::kDimensions);
  const auto note_numbers = [&](Attr key, size_t stride, size_t count) {
    for (size_t i = 0; i < results.size() * count; ++i)
      attribute_numbers.push_back({id, key, i / count * stride + i % count, results[i / count]});
  };
  // clang-format off
  switch (instruction.opcode) {
    case kIota: case kParameter: return;
    case kBitcast: case kReshape: return relate_reshape(id);
    case kBitcastConvert:
      pin(IntSpan(of_operand(id, 0)).subspan(std::min(results.size(), of_operand(id, 0).size())));
      return tie_all(id, results.size() > of_operand(id, 0).size() ? 1 : 0);
    case kBroadcast:
      for (size_t d = 0; d < listed.size(); ++d) {
        if (sizes[of_operand(id, 0)[d]] != 1) tie({&of_operand(id, 0)[d], 1}, {&results[listed[d]], 1});
      }
      return;
    case kCholesky: case kTriangularSolve:
      pin(IntSpan(of_operand(id, 0)).last(2));
      return tie_all(id, 2);
    case kConcatenate: case kMap: case kReverse: case kSort: return tie_all(id);
    case kConstant:
      if (has_one_value(*instruction.literal)) return;
      break;
    case kConvolution: return relate_convolution(id);
    case kCustomCall:
      if (instruction.operands.size() == 1 && instruction.shape.is_array()) return tie_all(id);
      break;
    case kDot: return relate_dot(id);
    case kDynamicSlice:
      tie(results, of_operand(id, 0));
      note_numbers(Attr::kDynamicSliceSizes, 1, 1);
      return relate_start_indices(id, 1, results);
    case kDynamicUpdateSlice:
      for (size_t i = 0; i < 2; ++i) tie(results, of_operand(id, i));
      return relate_start_indices(id, 2, of_operand(id, 1));
    case kFft: return tie_all(id, instruction.attributes.ints(Attr::kFftLength).size());
    case kGather: case kScatter: return relate_gather_or_scatter(id);
    case kPad: tie_all(id); return note_numbers(Attr::kPadding, 3, 2);
    case kReduce: {
      const Ints& input = of_operand(id, 0);
      const Ints kept = pick(input, other_dimensions(std::ssize(input), listed));
      for (size_t i = 0; i < instruction.operands.size() / 2; ++i) {
        tie(input, of_operand(id, i));
        tie(kept, IntSpan(results).subspan(i * kept.size()));
      }
      return;
    }
    case kReduceWindow: case kSelectAndScatter: tie_all(id); return relate_window(id, of_operand(id, 0));
    case kSlice: tie_all(id); return note_numbers(Attr::kSlice, 3, 2);
    case kTopk: return tie_all(id, 1);
    case kTranspose: return tie(results, pick(of_operand(id, 0), listed));
    default:
      if (info(instruction.opcode).is(OpcodeInfo::kElementwise)) return tie_all(id);
  }
  // clang-format on
  pin(results);
  for (const InstructionId operand : instruction.operands) pin(dimensions(operand));
  for (const ComputationId callee : instruction.callees) {
    for (const InstructionId parameter : module_.parameters(callee)) pin(dimensions(parameter));
  }
}

// Cuts both lists of dimensions wherever their running products meet.
void SizeRelations::relate_reshape(InstructionId id) {
  const Shape &from = module_.operand(id, 0).shape, &to = module_[id].shape;
  EqualProducts sides = {of_operand(id, 0), dimensions(id)};
  if (!from.is_array() || from.element_count() != to.element_count() || to.element_count() == 0) {
    return pin(joined({sides[0], sides[1]}));
  }
  if (module_[id].opcode == Opcode::kBitcast)
    sides = {pick(sides[0], major_to_minor(from)), pick(sides[1], major_to_minor(to))};
  for (Ints& side : sides) std::erase_if(side, [&](int64_t d) { return sizes[d] == 1; });
  EqualProducts group;
  std::array<int64_t, 2> running = {1, 1};
  for (std::array<size_t, 2> next{}; next[0] < sides[0].size() || next[1] < sides[1].size();) {
    const size_t side = running[0] <= running[1] ? 0 : 1;
    group[side].push_back(sides[side][next[side]++]);
    running[side] *= sizes[group[side].back()];
    if (running[0] != running[1]) continue;
    if (group[0].size() == 1 && group[1].size() == 1) {
      tie(group[0], group[1]);
    } else {
      for (const Ints& members : group) exact.insert(exact.end(), members.begin(), members.end());
      products.push_back(group);
    }
    group = {};
  }
}

void SizeRelations::relate_dot(InstructionId id) {
  const Attributes& attributes = module_[id].attributes;
  const auto by_role = [&](size_t i, Attr batch_key, Attr contracting_key) {
    const Ints &all = of_operand(id, i), &batch = attributes.ints(batch_key);
    const Ints& contracting = attributes.ints(contracting_key);
    return std::array{pick(all, batch), pick(all, contracting),
                      pick(all, other_dimensions(std::ssize(all), joined({batch, contracting})))};
  };
  const auto lhs = by_role(0, Attr::kLhsBatchDims, Attr::kLhsContractingDims);
  const auto rhs = by_role(1, Attr::kRhsBatchDims, Attr::kRhsContractingDims);
  tie(joined({lhs[0], lhs[1]}), joined({rhs[0], rhs[1]}));
  tie(dimensions(id), joined({lhs[0], lhs[2], rhs[2]}));
}

void SizeRelations::relate_convolution(InstructionId id) {
  const Attributes& attributes = module_[id].attributes;
  const ConvolutionDimensions labels = convolution_dimensions_of(attributes);
  const Ints &input = of_operand(id, 0), &kernel = of_operand(id, 1), &output = dimensions(id);
  const Ints from = {input[labels.input_batch], input[labels.input_feature],
                     kernel[labels.kernel_output_feature]};
  const Ints to = {output[labels.output_batch], kernel[labels.kernel_input_feature],
                   output[labels.output_feature]};
  tie(from, to);
  if (attributes.integer(Attr::kBatchGroupCount, 1) > 1) pin(from);
  if (attributes.integer(Attr::kFeatureGroupCount, 1) > 1) pin(IntSpan(from).subspan(1));
  if (module_[id].operands.size() > 2) pin(kernel);
  const Ints spatial = pick(input, labels.input_spatial);
  tie(spatial, pick(output, labels.output_spatial));
  const size_t first_number = attribute_numbers.size();
  relate_window(id, spatial);
  for (size_t d = 0; d < spatial.size(); ++d) {
    const IntSpan size(&kernel[labels.kernel_spatial[d]], 1);
    const bool is_scaled = std::ranges::count(std::span(attribute_numbers).subspan(first_number),
                                              7 * d, &AttributeNumber::position) > 0;
    is_scaled ? tie(size, {&spatial[d], 1}) : pin(size);
  }
}

// A dense window scales with its array, as that of a running sum must. Any other stays as it is.
void SizeRelations::relate_window(InstructionId id, IntSpan spatial) {
  const std::vector<WindowDimension> window = window_of(module_[id].attributes);
  for (size_t d = 0; d < window.size(); ++d) {
    if (window[d].stride != 1 || window[d].base_dilation != 1 || window[d].window_dilation != 1 ||
        window[d].size == 1)
      continue;
    for (const size_t field : {0, 2, 3})
      attribute_numbers.push_back({id, Attr::kWindow, 7 * d + field, spatial[d]});
  }
}

void SizeRelations::relate_gather_or_scatter(InstructionId id) {
  const Instruction& instruction = module_[id];
  const Attributes& attributes = instruction.attributes;
  const bool is_gather = instruction.opcode == Opcode::kGather;
  const WindowKeys& keys = is_gather ? kGatherKeys : kScatterKeys;
  const size_t count = instruction.operands.size() / 2;
  const Ints &array = of_operand(id, 0), &indices = of_operand(id, count);
  const Ints& batch = is_gather ? dimensions(id) : of_operand(id, count + 1);
  for (size_t i = 0; !is_gather && i < count; ++i) {
    tie(array, of_operand(id, i));
    tie(array, IntSpan(dimensions(id)).subspan(i * array.size()));
    tie(batch, of_operand(id, count + 1 + i));
  }
  const Ints& batching = attributes.ints(keys.operand_batching);
  const Ints in_window =
      other_dimensions(std::ssize(array), joined({attributes.ints(keys.dropped_dims), batching}));
  tie(pick(array, in_window), pick(batch, attributes.ints(keys.window_dims)));
  tie(pick(array, batching), pick(indices, attributes.ints(keys.indices_batching)));
  const int64_t vector = attributes.integer(Attr::kIndexVectorDim);
  tie(pick(indices, other_dimensions(std::ssize(indices), {&vector, 1})),
      pick(batch, other_dimensions(std::ssize(batch), attributes.ints(keys.window_dims))));
  if (vector < std::ssize(indices)) pinned.push_back(indices[vector]);
  if (!is_gather) return;
  for (const int64_t d : in_window)
    attribute_numbers.push_back({id, Attr::kSliceSizes, static_cast<size_t>(d), array[d]});
}

void SizeRelations::relate_start_indices(InstructionId id, uint32_t first, IntSpan block) {
  const Ints& whole = of_operand(id, 0);
  for (uint32_t i = first; i < module_[id].operands.size(); ++i) {
    const Instruction& start = module_.operand(id, i);
    pin(of_operand(id, i));
    if (start.opcode != Opcode::kConstant || !start.shape.is_scalar() || start.literal->is_elided())
      continue;
    const int64_t last = sizes[whole[i - first]] - sizes[block[i - first]];
    start_indices.push_back(
        {id, i, std::clamp<int64_t>(index_at(*start.literal, 0), 0, last), whole[i - first]});
  }
}

}  // namespace hlod::eval
