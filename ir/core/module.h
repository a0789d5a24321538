// A module, and the only ways to change it.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/change_feed.h"
#include "ir/core/ids.h"
#include "ir/core/instruction.h"
#include "ir/core/module_header.h"
#include "support/check.h"
#include "support/ordered_table.h"
#include "support/small_list.h"

namespace hlod {

class NameIndex;
class Transaction;

// Operand or callee number `index` of `user`.
struct Use {
  InstructionId user;
  uint32_t index = 0;
  friend auto operator<=>(const Use&, const Use&) = default;
};

struct Computation {
  std::string name;
  std::string execution_thread;  // Empty for the main thread.
  InstructionId root;            // None only while it has no instructions.
  // Made for an instruction that does not name it: the operation that `op-start(...)` wraps, or
  // a body written in braces. It has no text of its own, and its names need not be unique.
  bool is_implicit = false;
  friend bool operator==(const Computation&, const Computation&) = default;
};

// Invariants, which the parser upholds even for broken text and which passes must keep:
//  - Edges lead to live things. Operands and control predecessors come earlier in the same
//    computation, and callees are earlier computations, so neither graph has a cycle.
//  - A parsed instruction has its opcode's arity, callees and required attributes. Whether the
//    shapes and values make sense is for the verifier to say; analyses must survive if not.
// References to instructions and computations stay valid until those are removed.
// Any number of threads may use a const Module at once.
class Module {
  struct InstructionNode;
  struct ComputationNode;

 public:
  using InstructionRange = OrderedTable<InstructionId, InstructionNode>::Range;
  using ComputationRange = OrderedTable<ComputationId, ComputationNode>::Range;

  // Declares that other threads read the module while it lives. A mutation then asserts.
  class SharedRead {
   public:
    explicit SharedRead(const Module& module) : module_(module) { ++module_.shared_reads_; }
    SharedRead(const SharedRead&) = delete;
    SharedRead& operator=(const SharedRead&) = delete;
    ~SharedRead() { --module_.shared_reads_; }

   private:
    const Module& module_;
  };

  Module();
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  const ModuleHeader& header() const { return *header_; }
  const StackFrameTables& stack_frames() const { return *stack_frames_; }
  ComputationId entry() const { return entry_; }  // None only without computations.

  const Instruction& operator[](InstructionId id) const { return live(id).instruction; }
  const Computation& operator[](ComputationId id) const { return live(id).computation; }
  bool contains(InstructionId id) const { return instructions_.contains(id); }
  bool contains(ComputationId id) const { return computations_.contains(id); }
  // Every id is below these.
  uint32_t instruction_capacity() const { return instructions_.capacity(); }
  uint32_t computation_capacity() const { return computations_.capacity(); }
  size_t instruction_count() const { return instruction_count_; }
  size_t computation_count() const { return computation_list_.size; }

  // In the order of the text, which in a scheduled module is the schedule.
  ComputationRange computations() const { return computations_.range(computation_list_); }
  InstructionRange instructions(ComputationId id) const { return instructions_.range(list(id)); }
  size_t size(ComputationId id) const { return list(id).size; }
  InstructionId first(ComputationId id) const { return list(id).first; }
  InstructionId last(ComputationId id) const { return list(id).last; }
  InstructionId next(InstructionId id) const { return instructions_.next(id); }
  InstructionId previous(InstructionId id) const { return instructions_.previous(id); }
  ComputationId first_computation() const { return computation_list_.first; }
  ComputationId last_computation() const { return computation_list_.last; }
  ComputationId next(ComputationId id) const { return computations_.next(id); }
  ComputationId previous(ComputationId id) const { return computations_.previous(id); }
  // Labels increase along a list. An insertion may change those near it, but not their order.
  uint64_t order(InstructionId id) const { return instructions_.label(id); }
  uint64_t order(ComputationId id) const { return computations_.label(id); }
  // In the order of the text, across computations too.
  bool precedes(InstructionId a, InstructionId b) const;

  ComputationId parent(InstructionId id) const { return live(id).parent; }
  bool is_root(InstructionId id) const { return (*this)[parent(id)].root == id; }
  const Instruction& operand(InstructionId id, size_t i) const {
    return (*this)[(*this)[id].operands[i]];
  }
  // Sorted by number, then by order. In a valid computation, element i is parameter i.
  std::span<const InstructionId> parameters(ComputationId id) const;
  // The first parameter with that number, or none.
  InstructionId parameter(ComputationId id, int64_t number) const;

  // The order of these two depends on past edits: sort them wherever it could show.
  std::span<const Use> uses(InstructionId id) const { return live(id).uses; }
  std::span<const Use> callers(ComputationId id) const { return live(id).callers; }
  std::span<const InstructionId> control_predecessors(InstructionId id) const;
  std::span<const InstructionId> control_successors(InstructionId id) const;

  // The first of that name, or none. Implicit computations are not found.
  InstructionId find(ComputationId scope, std::string_view name) const;
  ComputationId find_computation(std::string_view name) const;
  // All of that name, in order.
  std::vector<InstructionId> find_all(std::string_view name) const;
  std::vector<InstructionId> find_all(ComputationId scope, std::string_view name) const;
  std::span<const ComputationId> find_computations(std::string_view name) const;
  // If not, no two instructions have the same name, in whatever computations.
  bool may_repeat_names() const;
  // `stem` or `stem.N`, which no instruction or computation has. A numeric suffix is replaced.
  std::string unused_name(std::string_view stem);

  // Each mutation is reported to every ChangeFeed and recorded by an open Transaction. The
  // invariants may be broken between mutations, but not at a commit. `before` is where to insert;
  // none means at the end.
  InstructionId add(ComputationId computation, Instruction instruction, InstructionId before = {});
  // Keeps the id, the place and the users. Does nothing if nothing differs.
  void update(InstructionId id, Instruction instruction);
  void set_operand(InstructionId id, uint32_t index, InstructionId operand);
  void set_control_predecessors(InstructionId id, std::vector<InstructionId> predecessors);
  void move(InstructionId id, InstructionId before);  // Within its computation.
  // It must have no users and no control successors. If it is the root, the root becomes none.
  void remove(InstructionId id);

  ComputationId add(Computation computation, ComputationId before = {});
  void update(ComputationId id, Computation computation);
  void set_root(ComputationId id, InstructionId root);
  void move(ComputationId id, ComputationId before);
  void remove(ComputationId id);  // With its instructions. It must have no callers.

  void set_entry(ComputationId id);
  void set_header(ModuleHeader header) { set_header(Shared(std::move(header))); }
  void set_header(Shared<ModuleHeader> header);
  void set_stack_frames(StackFrameTables tables) { set_stack_frames(Shared(std::move(tables))); }
  void set_stack_frames(Shared<StackFrameTables> tables);

  // A reader that adds many parameters in no order sorts them once. Between these two calls,
  // nobody may ask for that computation's parameters.
  void defer_parameter_sort(ComputationId id) { computations_[id].parameters_sorted = false; }
  void sort_parameters(ComputationId id);

  // Hints from a reader of large modules: how many instructions will come, and which name soon.
  void reserve(size_t instruction_count);
  void prefetch(std::string_view name) const;
  void prefetch(InstructionId id) const {
    __builtin_prefetch(&instructions_[id]);
    __builtin_prefetch(&instructions_[id].parent);
  }

 private:
  friend class ChangeFeed;
  friend class Transaction;
  struct ControlEdges;

  struct InstructionNode {
    Instruction instruction;
    ComputationId parent;
    SmallList<Use, 2> uses;
    // For each operand and then each callee, where this instruction stands in its list of uses,
    // so that an edge is removed in constant time however many there are.
    SmallList<uint32_t, 3> use_slots;
  };
  struct ComputationNode {
    Computation computation;
    OrderedList<InstructionId> instructions;
    SmallList<Use, 2> callers;
    SmallList<InstructionId, 2> parameters;
    bool parameters_sorted = true;
  };

  const InstructionNode& live(InstructionId id) const {
    HLOD_DCHECK(contains(id));
    return instructions_[id];
  }
  const ComputationNode& live(ComputationId id) const {
    HLOD_DCHECK(contains(id));
    return computations_[id];
  }
  const OrderedList<InstructionId>& list(ComputationId id) const { return live(id).instructions; }
  void place(InstructionId id, ComputationId computation, Instruction&& instruction,
             InstructionId before);
  void place(ComputationId id, Computation computation, ComputationId before);
  void connect_operand(InstructionId id, uint32_t index);
  void disconnect_operand(InstructionId id, uint32_t index);
  void connect_callees(InstructionId id);
  void disconnect_callees(InstructionId id);
  void connect_all(InstructionId id);
  void disconnect_all(InstructionId id);
  void enter_parameters(InstructionId id);
  void leave_parameters(InstructionId id);
  template <typename Key>
  void report(IdSet<Key> ChangeFeed::*set, Key key);
  void report_header();
  void log_header();

  Shared<ModuleHeader> header_;
  Shared<StackFrameTables> stack_frames_;
  ComputationId entry_;
  OrderedTable<InstructionId, InstructionNode> instructions_;
  OrderedTable<ComputationId, ComputationNode> computations_;
  OrderedList<ComputationId> computation_list_;
  size_t instruction_count_ = 0;
  std::unique_ptr<NameIndex> names_;
  std::unique_ptr<ControlEdges> control_edges_;
  mutable std::vector<ChangeFeed*> feeds_;  // Subscribing takes a lock, in change_feed.cc.
  mutable std::atomic<int> shared_reads_ = 0;
  Transaction* transaction_ = nullptr;
};

}  // namespace hlod
