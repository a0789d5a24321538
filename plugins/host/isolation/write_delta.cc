#include "ir/syntax/printer.h"
#include "plugins/host/api/ordering.h"
#include "plugins/host/isolation/delta.h"

namespace hlod {
namespace {

class DeltaWriter {
 public:
  DeltaWriter(RecordWriter& out, const Module& module, const Translations& ids)
      : out_(out), module_(module), ids_(ids) {}

  // In the order of the text, so that whatever a record refers to is there before it.
  void write(const ChangeSet& changes) {
    const std::vector<ComputationId> computations = in_text_order(module_, changes.computations);
    out_.list(computations, [&](ComputationId id) { computation(id); });
    out_.list(in_text_order(module_, changes.instructions),
              [&](InstructionId id) { instruction(id); });
    for (const ComputationId id : computations) write_id(module_[id].root);
    out_.number(changes.header);
    if (changes.header) header();
    removed(changes.instructions);
    removed(changes.computations);
  }

 private:
  void write_id(InstructionId id) { out_.number(ids_.instructions.to_wire(id).index); }
  void write_id(ComputationId id) { out_.number(ids_.computations.to_wire(id).index); }
  void write_ids(const auto& ids) {
    out_.list(ids, [&](auto id) { write_id(id); });
  }

  template <typename Key>
  void removed(std::vector<Key> ids) {
    std::erase_if(ids, [&](Key id) { return module_.contains(id); });
    write_ids(ids);
  }

  void header() {
    out_.text(print_module_header(module_));
    out_.text(module_.header().name);
    out_.number(module_.header().entry_layout.has_value());
    write_id(module_.entry());
  }

  void computation(ComputationId id) {
    write_id(id);
    write_id(module_.previous(id));
    out_.text(module_[id].name);
    out_.text(module_[id].execution_thread);
    out_.number(module_[id].is_implicit);
  }

  void instruction(InstructionId id) {
    const Instruction& instruction = module_[id];
    write_id(id);
    write_id(module_.parent(id));
    write_id(module_.previous(id));
    out_.text(instruction.name);
    out_.number(static_cast<uint64_t>(instruction.opcode));
    out_.number(static_cast<uint32_t>(instruction.parameter_number));
    shape(instruction.shape);
    write_ids(instruction.operands);
    write_ids(instruction.callees);
    out_.list(std::span(instruction.attributes.begin(), instruction.attributes.end()),
              [&](const Attribute& each) { attribute(each); });
    out_.number(static_cast<bool>(instruction.literal));
    if (instruction.literal) literal(*instruction.literal);
    write_ids(module_.control_predecessors(id));
  }

  // Shapes and attributes are shared widely. Each is spelled out once, and numbered after that.
  template <typename Table, typename Key>
  bool is_first_mention(Table& table, const Key& key) {
    const auto [entry, is_new] = table.try_emplace(key, table.size());
    out_.number(entry->second);
    return is_new;
  }

  void shape(const Shape& shape) {
    if (is_first_mention(shapes_, shape)) out_.text(shape.text());
  }

  void attribute(const Attribute& attribute) {
    if (!is_first_mention(attributes_, &attribute.text())) return;
    out_.number(static_cast<uint64_t>(attribute.key()));
    out_.text(attribute.text());
    out_.list(attribute.ints(), [&](int64_t value) { out_.number(value); });
  }

  void literal(const Literal& value) {
    out_.list(value.elements(), [&](const Literal& element) { literal(element); });
    if (!value.elements().empty()) return;
    shape(value.shape());
    out_.number(value.is_elided());
    if (value.is_elided()) return void(out_.text(value.written_text()));
    out_.text({reinterpret_cast<const char*>(value.bytes().data()), value.bytes().size()});
  }

  RecordWriter& out_;
  const Module& module_;
  const Translations& ids_;
  absl::flat_hash_map<Shape, size_t> shapes_;
  absl::flat_hash_map<const std::string*, size_t> attributes_;
};

}  // namespace

void write_delta(RecordWriter& out, const Module& module, const ChangeSet& changes,
                 const Translations& ids) {
  DeltaWriter(out, module, ids).write(changes);
}

}  // namespace hlod
