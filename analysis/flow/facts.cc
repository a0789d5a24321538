#include "analysis/flow/facts.h"

#include <algorithm>
#include <span>

#include "analysis/flow/reach.h"
#include "analysis/flow/sharing.h"
#include "ir/core/unique_names.h"
#include "support/huge_pages.h"

namespace hlod {
namespace {

class FactWriter {
 public:
  explicit FactWriter(const FlowGraph& graph) : graph_(graph), names_(graph.module()) {
    constexpr size_t kAmpleBytes = 128;  // For an instruction. Only what is written is taken.
    text_.reserve(graph.module().instruction_count() * kAmpleBytes);
    prefer_huge_pages({text_.data(), text_.capacity()});
  }

  void append_name(std::string& out, Position position) const {
    out += names_[position.instruction];
    if (position.node == 0) {
      out += "{}";
    } else {
      out += index_text(graph_.module()[position.instruction].shape.index_of(position.node));
    }
  }

  // Valid until the next call.
  std::string_view list(std::span<const Slot> slots) {
    list_.clear();
    if (slots.size() == 1) {
      append_name(list_, graph_.slots().position(slots[0]));
      return list_;
    }
    std::vector<std::string> names(slots.size());
    for (size_t i = 0; i < slots.size(); ++i) {
      append_name(names[i], graph_.slots().position(slots[i]));
    }
    std::ranges::sort(names);
    for (const std::string& name : names) list_.append(list_.empty() ? "" : " ").append(name);
    return list_;
  }

  // Calls `visit(position, slot)` for each position of the computation.
  template <typename Visit>
  void for_each_position(ComputationId computation, Visit visit) const {
    for (InstructionId id : graph_.module().instructions(computation)) {
      for (uint32_t node = 0; node < graph_.module()[id].shape.node_count(); ++node) {
        visit(Position{id, node}, graph_.slots().at({id, node}));
      }
    }
  }

  void write_set(Position position, std::string_view list) {
    append_name(text_, position);
    text_ += ':';
    if (!list.empty()) text_ += ' ';
    write_line(list);
  }
  void write_pair(Position from, Position to) {
    append_name(text_, from);
    text_ += " -> ";
    append_name(text_, to);
    text_ += '\n';
  }
  void write_line(std::string_view line) { text_.append(line).push_back('\n'); }
  std::string take() { return std::move(text_); }

 private:
  const FlowGraph& graph_;
  UniqueNames names_;
  std::string text_, list_;
};

// Lists the definitions behind many merges. Inputs are listed before their users and reused, so a
// long chain of merges is walked once, and not once from each of them.
class Definitions {
 public:
  explicit Definitions(const Dataflow& dataflow) : dataflow_(dataflow) {}

  const std::vector<Slot>& behind(Slot merge) {
    std::vector<std::pair<Slot, bool>> stack{{merge, false}};
    while (!stack.empty()) {
      const auto [slot, are_inputs_done] = stack.back();
      stack.pop_back();
      if (are_inputs_done) {
        lists_[slot] = gather(slot);
      } else if (dataflow_.origins().is_merge(slot) && entered_.insert(slot).second) {
        stack.emplace_back(slot, true);
        dataflow_.for_each_input(slot, [&](Slot input) { stack.emplace_back(input, false); });
      }
    }
    return lists_.at(merge);
  }

 private:
  std::vector<Slot> gather(Slot merge) const {
    std::vector<Slot> found = reach(merge, [&](Slot slot, auto add) {
      if (const auto known = lists_.find(slot); known != lists_.end()) {
        std::ranges::for_each(known->second, add);
      } else {
        dataflow_.for_each_input(slot, add);
      }
    });
    std::erase_if(found, [&](Slot slot) { return dataflow_.origins().is_merge(slot); });
    return found;
  }

  const Dataflow& dataflow_;
  absl::flat_hash_set<Slot> entered_;
  absl::flat_hash_map<Slot, std::vector<Slot>> lists_;
};

// `members_of` is asked once for each merge.
template <typename Members>
std::string value_facts(const Dataflow& dataflow, Members members_of) {
  FactWriter writer(dataflow.graph());
  absl::flat_hash_map<Slot, std::string> lists;
  for (ComputationId computation : dataflow.graph().module().computations()) {
    writer.for_each_position(computation, [&](Position position, Slot slot) {
      const Slot set = dataflow.set_at(slot);
      if (!dataflow.origins().is_merge(set)) {
        return writer.write_set(position, set == kNothing ? "" : writer.list({&set, 1}));
      }
      const auto [entry, is_new] = lists.try_emplace(set);
      if (is_new) entry->second = writer.list(members_of(set));
      writer.write_set(position, entry->second);
    });
  }
  return writer.take();
}

// XLA lists no points-to sets for a fusion within a fusion.
bool is_only_in_nested_fusions(const FlowGraph& graph, ComputationId id) {
  return graph.calls().is_fused(id) &&
         std::ranges::all_of(graph.module().callers(id), [&](const Use& caller) {
           return graph.calls().is_fused(graph.module().parent(caller.user));
         });
}

// These hand their operands on, so there is nothing to ask about them.
bool only_forwards(Opcode opcode) {
  return opcode == Opcode::kTuple || opcode == Opcode::kGetTupleElement ||
         opcode == Opcode::kWhile || opcode == Opcode::kConditional || opcode == Opcode::kCall ||
         opcode == Opcode::kOptBarrier;
}

void write_sharing(const Module& module, InstructionId user, Sharing& sharing, FactWriter& writer) {
  absl::flat_hash_set<InstructionId> seen;
  for (InstructionId operand : module[user].operands) {
    if (module[user].operands.size() > 1 && !seen.insert(operand).second) continue;
    for (const Part& leaf : Part(module, operand).leaves()) {
      for (uint32_t node : sharing.reusing_outputs(leaf.position(), user)) {
        writer.write_pair(leaf.position(), {user, node});
      }
    }
  }
}

}  // namespace

std::string dataflow_facts(const Dataflow& dataflow) {
  Definitions definitions(dataflow);
  return value_facts(dataflow, [&](Slot merge) { return definitions.behind(merge); });
}

std::string ssa_facts(const Dataflow& dataflow) {
  return value_facts(dataflow, [&](Slot merge) { return dataflow.ssa_values(merge); });
}

std::string points_to_facts(const FlowGraph& graph, const PointsTo& points_to) {
  FactWriter writer(graph);
  for (ComputationId computation : graph.module().computations()) {
    if (is_only_in_nested_fusions(graph, computation)) continue;
    writer.for_each_position(computation, [&](Position position, Slot slot) {
      writer.write_set(position, writer.list(points_to.buffers(slot)));
    });
  }
  return writer.take();
}

std::string alias_facts(const Dataflow& dataflow, const AliasClasses& classes) {
  FactWriter writer(dataflow.graph());
  IdSet<Slot> written;
  for (ComputationId computation : dataflow.graph().module().computations()) {
    writer.for_each_position(computation, [&](Position /*position*/, Slot slot) {
      if (dataflow.defines(slot) && written.insert(classes.leader(slot))) {
        writer.write_line(writer.list(classes.values_with(slot)));
      }
    });
  }
  return writer.take();
}

std::string sharing_facts(const Dataflow& dataflow) {
  const Module& module = dataflow.graph().module();
  FactWriter writer(dataflow.graph());
  Sharing sharing(dataflow);
  for (ComputationId computation : module.computations()) {
    if (dataflow.graph().calls().is_fused(computation)) continue;
    for (InstructionId user : module.instructions(computation)) {
      if (!only_forwards(module[user].opcode)) write_sharing(module, user, sharing, writer);
    }
  }
  return writer.take();
}

}  // namespace hlod
