#include <algorithm>

#include "ir/core/limits.h"
#include "ir/syntax/header_parser.h"
#include "ir/syntax/shape_parser.h"
#include "plugins/host/api/ordering.h"
#include "plugins/host/isolation/delta.h"

namespace hlod {
namespace {

constexpr auto require = RecordReader::require;

class DeltaReader {
 public:
  DeltaReader(RecordReader& in, Module& module, Translations& ids)
      : in_(in), module_(module), ids_(ids) {}

  // What is gone goes late, when nothing refers to it. Only then can places be compared.
  void apply() {
    in_.list([&] { computation(); });
    in_.list([&] { instruction(); });
    for (const auto& [id, previous] : computation_places_)
      module_.set_root(id, live<InstructionId>());
    if (in_.flag()) header();
    remove_instructions();
    remove_computations();
    for (const auto& [id, previous] : computation_places_) {
      require(module_.contains(id) && (!previous || module_.contains(previous)));
      module_.move(id, after(previous));
    }
    for (const auto& [id, previous] : instruction_places_) {
      require(module_.contains(id));
      module_.move(id, after(module_.parent(id), previous));
    }
  }

 private:
  InstructionId local(InstructionId wire) { return ids_.instructions.to_local(wire); }
  ComputationId local(ComputationId wire) { return ids_.computations.to_local(wire); }
  template <typename Key>
  Key wire_id() {
    return {static_cast<uint32_t>(in_.number())};
  }
  template <typename Key>
  Key live_or_none() {
    const Key wire = wire_id<Key>();
    require(!wire || module_.contains(local(wire)));
    return wire ? local(wire) : wire;
  }
  template <typename Key>
  Key live() {
    const Key id = live_or_none<Key>();
    require(static_cast<bool>(id));
    return id;
  }
  template <typename List>
  void live_list(List& list) {
    in_.list([&] { list.push_back(live<typename List::value_type>()); });
  }

  ComputationId after(ComputationId previous) const {
    return previous ? module_.next(previous) : module_.first_computation();
  }
  InstructionId after(ComputationId parent, InstructionId previous) const {
    require(!previous || (module_.contains(previous) && module_.parent(previous) == parent));
    return previous ? module_.next(previous) : module_.first(parent);
  }

  void header() {
    Cursor cursor(in_.view());
    require(cursor.eat_word("HloModule"));
    std::vector<Diagnostic> warnings;
    ModuleHeader header = parse_module_header(cursor, warnings);
    // The printer makes up these two where they are missing.
    header.name = in_.text();
    if (!in_.flag()) header.entry_layout.reset();
    module_.set_header(std::move(header));
    module_.set_entry(live<ComputationId>());
  }

  void computation() {
    const auto wire = wire_id<ComputationId>();
    const auto previous = live_or_none<ComputationId>();
    Computation computation{
        .name = in_.text(), .execution_thread = in_.text(), .is_implicit = in_.flag()};
    if (const ComputationId id = local(wire); module_.contains(id)) {
      computation.root = module_[id].root;
      module_.update(id, std::move(computation));
    } else {
      ids_.computations.pair(wire, module_.add(std::move(computation), after(previous)));
    }
    require(module_.contains(local(wire)));
    computation_places_.emplace_back(local(wire), previous);
  }

  void instruction() {
    const auto wire = wire_id<InstructionId>();
    const auto parent = live<ComputationId>();
    const auto previous = live_or_none<InstructionId>();
    InstructionId id = local(wire);
    if (module_.contains(id) && module_.parent(id) == parent) {
      module_.update(id, contents());
    } else {
      // The sender may have given the id of a removed instruction to a new one elsewhere.
      dead_.push_back(id);
      ids_.instructions.forget(wire);
      id = module_.add(parent, contents(), after(parent, previous));
      ids_.instructions.pair(wire, id);
    }
    std::vector<InstructionId> predecessors;
    live_list(predecessors);
    module_.set_control_predecessors(id, std::move(predecessors));
    instruction_places_.emplace_back(id, previous);
  }

  Instruction contents() {
    Instruction instruction{.name = Name(in_.text()), .opcode = in_.choice(Opcode::kOpaque)};
    instruction.parameter_number = static_cast<int32_t>(in_.number());
    instruction.shape = shape();
    live_list(instruction.operands);
    live_list(instruction.callees);
    in_.list([&] { instruction.attributes.set(attribute()); });
    if (in_.flag()) instruction.literal = Shared<Literal>(literal(0));
    return instruction;
  }

  template <typename T, typename Read>
  T mentioned(std::vector<T>& table, Read read) {
    const uint64_t number = in_.number();
    require(number <= table.size());
    if (number == table.size()) table.push_back(read());
    return table[number];
  }

  Shape shape() {
    return mentioned(shapes_, [&] { return parse_shape(in_.view()); });
  }

  Attribute attribute() {
    return mentioned(attributes_, [&] {
      return Attribute{in_.choice(Attr::kUnknown), in_.text(), ints()};
    });
  }

  Ints ints() {
    Ints values;
    in_.list([&] { values.push_back(static_cast<int64_t>(in_.number())); });
    return values;
  }

  Literal literal(int depth) {
    require(depth <= limits::kNesting);
    std::vector<Literal> elements;
    in_.list([&] { elements.push_back(literal(depth + 1)); });
    if (!elements.empty()) return Literal::tuple(std::move(elements));
    const Shape of = shape();
    const bool elided = in_.flag();
    const std::string_view bytes = in_.view();
    if (elided) return Literal::as_written(of, std::string(bytes));
    require(of.tuple_size() == 0 &&
            std::ssize(bytes) == of.element_count() * byte_width(of.type()));
    Literal value(of);
    std::ranges::copy(std::as_bytes(std::span(bytes)), value.bytes().begin());
    return value;
  }

  template <typename Key>
  void read_removed(Translation<Key>& translation, std::vector<Key>& removed) {
    in_.list([&] {
      const Key wire = wire_id<Key>();
      removed.push_back(local(wire));
      translation.forget(wire);
    });
  }

  // Users go before their operands.
  void remove_instructions() {
    read_removed(ids_.instructions, dead_);
    const std::vector<InstructionId> dead = in_text_order(module_, std::move(dead_));
    std::for_each(dead.rbegin(), dead.rend(), [&](InstructionId id) {
      require(module_.uses(id).empty() && module_.control_successors(id).empty());
      module_.remove(id);
    });
  }

  void remove_computations() {
    std::vector<ComputationId> dead;
    read_removed(ids_.computations, dead);
    for (const ComputationId id : in_text_order(module_, std::move(dead))) {
      require(module_.size(id) == 0 && module_.callers(id).empty() && id != module_.entry());
      module_.remove(id);
    }
  }

  RecordReader& in_;
  Module& module_;
  Translations& ids_;
  std::vector<Shape> shapes_;
  std::vector<Attribute> attributes_;
  std::vector<InstructionId> dead_;
  // Each with the one that it follows.
  std::vector<std::pair<ComputationId, ComputationId>> computation_places_;
  std::vector<std::pair<InstructionId, InstructionId>> instruction_places_;
};

}  // namespace

void apply_delta(RecordReader& in, Module& module, Translations& ids) {
  DeltaReader(in, module, ids).apply();
}

}  // namespace hlod
