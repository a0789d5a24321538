#include "analysis/flow/in_place.h"

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>

#include "ir/core/attribute_views.h"

namespace hlod {
namespace {

// Of an all-reduce-start: the NVSHMEM backend does not reduce in place.
bool needs_separate_buffers(const Attributes& attributes) {
  std::string config(attributes.text(Attr::kBackendConfig));
  absl::AsciiStrToLower(&config);
  return config.find("nvshmem") != std::string::npos;
}

class PairList {
 public:
  PairList(const Module& module, InstructionId id) : module_(module), id_(id) {}

  Part operand(int64_t number) const { return Part::operand(module_, id_, number); }

  void add(Part output, int64_t number, Part input) {
    if (!output || !input) return;
    pairs_.push_back(
        {output.position().node, static_cast<uint32_t>(number), input.position().node});
  }

  // One operand gives the whole result; several give its elements.
  void add_leading_operands(Part output, int64_t count) {
    for (int64_t i = 0; i < count; ++i) add(count == 1 ? output : output[i], i, operand(i));
  }

  void add_with_elements(Part output, int64_t number) {
    const Part input = operand(number);
    add(output, number, input);
    for (int64_t i = 0; i < input.tuple_size(); ++i) add(output[i], number, input[i]);
  }

  void add_declared(Part output, const Attributes& attributes) {
    for (const OutputAlias& alias : output_aliases_of(attributes)) {
      add(output.at_index(alias.output_index), alias.operand,
          operand(alias.operand).at_index(alias.operand_index));
    }
  }

  std::vector<InPlacePair> take() {
    std::ranges::sort(pairs_);
    pairs_.erase(std::unique(pairs_.begin(), pairs_.end()), pairs_.end());
    return std::move(pairs_);
  }

 private:
  const Module& module_;
  InstructionId id_;
  std::vector<InPlacePair> pairs_;
};

// Follows the outputs of a fused computation back to the parameters that they overwrite.
class BodyTracer {
 public:
  using Bodies = PagedTable<ComputationId, std::vector<InPlacePair>>;
  BodyTracer(const Module& module, const InPlace& in_place, const Bodies& bodies)
      : module_(module), in_place_(in_place), bodies_(bodies) {}

  std::vector<InPlacePair> pairs(ComputationId body) {
    std::vector<InPlacePair> pairs;
    for (const Part& output : Part(module_, module_[body].root).leaves()) {
      const Position source = overwritten_parameter(output.position());
      if (!source.instruction) continue;
      const auto number = static_cast<uint32_t>(module_[source.instruction].parameter_number);
      pairs.push_back({output.position().node, number, source.node});
    }
    return pairs;
  }

 private:
  bool is(Position position, Opcode opcode) const {
    return position.instruction && module_[position.instruction].opcode == opcode;
  }

  // XLA sees through tuples, bitcasts and one nested fusion, but through no chain of updates.
  Position overwritten_parameter(Position output) {
    const Position writer = through_bitcasts(through_tuples(output));
    if (is(writer, Opcode::kFusion) && !body_overwrites(writer)) return {};
    Position source = overwritten(writer);
    if (is(source, Opcode::kFusion)) source = overwritten(source);
    return is(source, Opcode::kParameter) ? source : Position{};
  }

  // An alias that a nested fusion only declares does not reach the fusion around it.
  bool body_overwrites(Position output) const {
    return std::ranges::any_of(module_[output.instruction].callees, [&](ComputationId body) {
      return std::ranges::binary_search(bodies_.get(body), output.node, {}, &InPlacePair::output);
    });
  }

  Position overwritten(Position output) {
    if (!output.instruction) return {};
    const auto [entry, is_new] = known_.try_emplace(output.instruction);
    if (is_new) entry->second = in_place_.pairs(output.instruction);
    const auto pair = std::ranges::lower_bound(entry->second, InPlacePair{output.node});
    if (pair == entry->second.end() || pair->output != output.node) return {};
    return through_bitcasts(
        through_tuples({module_[output.instruction].operands[pair->operand], pair->operand_node}));
  }

  Position through_bitcasts(Position at) const {
    while (is(at, Opcode::kBitcast) && at.node == 0) {
      at = Part::operand(module_, at.instruction, 0).position();
    }
    return at;
  }

  Position through_tuples(Position at) const {
    while (is(at, Opcode::kTuple) && at.node > 0) {
      const Shape& shape = module_[at.instruction].shape;
      const int64_t element = shape.element_containing(at.node);
      const Part operand = Part::operand(module_, at.instruction, element);
      at = operand.at_node(at.node - shape.element_node(element)).position();
    }
    while (is(at, Opcode::kGetTupleElement)) {
      const int64_t element = module_[at.instruction].attributes.integer(Attr::kIndex);
      at = Part::operand(module_, at.instruction, 0)[element].at_node(at.node).position();
    }
    return at;
  }

  const Module& module_;
  const InPlace& in_place_;
  const Bodies& bodies_;
  absl::flat_hash_map<InstructionId, std::vector<InPlacePair>> known_;
};

}  // namespace

int64_t updated_operand_count(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kDynamicUpdateSlice:
    case Opcode::kSetDimensionSize:
      return 1;
    case Opcode::kScatter:
      return std::ssize(instruction.operands) / 2;
    default:
      return 0;
  }
}

std::vector<InPlacePair> InPlace::pairs(InstructionId id) const {
  const Instruction& instruction = module_[id];
  const Attributes& attributes = instruction.attributes;
  const int64_t operand_count = std::ssize(instruction.operands);
  const Part result(module_, id);
  PairList list(module_, id);
  switch (instruction.opcode) {
    case Opcode::kSort:
      if (is_marked_in_place(attributes)) list.add_leading_operands(result, operand_count);
      break;
    case Opcode::kAllReduceStart:
      if (!needs_separate_buffers(attributes)) list.add_leading_operands(result, operand_count);
      break;
    case Opcode::kRaggedAllToAll:
      list.add(result, 1, list.operand(1));
      break;
    case Opcode::kCollectivePermute:
      if (attributes.has(Attr::kSliceSizes)) list.add_with_elements(result, 1);
      break;
    case Opcode::kCollectivePermuteStart:
      if (attributes.has(Attr::kSliceSizes)) list.add_with_elements(result[1], 1);
      break;
    case Opcode::kFusion:
      for (ComputationId body : instruction.callees) {
        for (const auto [output, number, node] : bodies_.get(body)) {
          list.add(result.at_node(output), number, list.operand(number).at_node(node));
        }
      }
      [[fallthrough]];
    case Opcode::kAsyncStart:
    case Opcode::kAsyncUpdate:
    case Opcode::kCustomCall:
      list.add_declared(result, attributes);
      break;
    default:
      list.add_leading_operands(result, updated_operand_count(instruction));
  }
  return list.take();
}

std::vector<InstructionId> InPlace::update(const ChangeSet& changes,
                                           const std::vector<ComputationId>& reclassified) {
  // In the order of the text, which puts a nested fusion's body ahead of the outer one.
  absl::btree_set<std::pair<uint64_t, ComputationId>> queue;
  const auto enqueue = [&](ComputationId id) {
    if (module_.contains(id) && calls_.is_fused(id)) queue.emplace(module_.order(id), id);
  };
  for (ComputationId id : changes.computations) enqueue(id);
  for (ComputationId id : reclassified) enqueue(id);
  if (!changes.everything) {
    for (InstructionId id : changes.instructions) {
      if (module_.contains(id)) enqueue(module_.parent(id));
    }
  }

  std::vector<InstructionId> fusions;
  while (!queue.empty()) {
    const ComputationId body = queue.extract(queue.begin()).value().second;
    std::vector<InPlacePair> implied = BodyTracer(module_, *this, bodies_).pairs(body);
    if (implied == bodies_.get(body)) continue;
    bodies_[body] = std::move(implied);
    for (const Use& caller : module_.callers(body)) {
      fusions.push_back(caller.user);
      enqueue(module_.parent(caller.user));
    }
  }
  return fusions;
}

}  // namespace hlod
