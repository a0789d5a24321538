// Instructions and computations. abi.h says in full what each function does.
#pragma once

#include "hlod/attribute.h"
#include "hlod/shape.h"

namespace hlod::sdk {

class Computation;
struct Use;

// What XLA's markers can forbid. abi_types.h describes each.
enum class Action : int32_t {
  kRemove = HLOD_ACTION_REMOVE,
  kMerge = HLOD_ACTION_MERGE,
  kRewrite = HLOD_ACTION_REWRITE,
  kHoist = HLOD_ACTION_HOIST,
  kHoistAlone = HLOD_ACTION_HOIST_ALONE,
  kHoistSiblings = HLOD_ACTION_HOIST_SIBLINGS,
  kHoistFrom = HLOD_ACTION_HOIST_FROM,
  kInline = HLOD_ACTION_INLINE,
};

// Lists are copies in the order of the text, so a pass may edit while it walks one.
class Instruction : public Handle {
 public:
  using Handle::Handle;
  friend bool operator==(Instruction a, Instruction b) { return a.handle_ == b.handle_; }

  // False once it has been removed; any other use then fails the run.
  bool exists() const { return checked(api().exists(run_, handle_)); }
  std::string name() const { return copy(api().name(run_, handle_)); }
  std::string text() const { return copy(api().text(run_, handle_)); }
  Opcode opcode() const { return Opcode{checked(api().opcode(run_, handle_))}; }
  bool is(Opcode wanted) const { return opcode() == wanted; }
  std::string opcode_name() const { return copy(api().opcode_name(run_, handle_)); }
  bool is_opaque() const { return checked(api().is_opaque(run_, handle_)); }
  bool is_elementwise() const { return checked(api().is_elementwise(run_, handle_)); }
  bool is_commutative() const { return checked(api().is_commutative(run_, handle_)); }
  bool is_collective() const { return checked(api().is_collective(run_, handle_)); }
  // Callees included.
  bool has_side_effect() const { return checked(api().has_side_effect(run_, handle_)); }
  Shape shape() const { return wrap<Shape>(api().shape(run_, handle_)); }
  ElementType type() const { return shape().type(); }
  // Alike in all but name, operands, control edges and metadata.
  bool same_operation(Instruction other) const {
    return checked(api().same_operation(run_, handle_, other.handle_));
  }
  uint64_t operation_hash() const { return checked(api().operation_hash(run_, handle_)); }

  Computation parent() const;
  bool is_root() const { return checked(api().is_root(run_, handle_)); }
  Instruction next() const { return wrap<Instruction>(api().next(run_, handle_)); }
  Instruction previous() const { return wrap<Instruction>(api().previous(run_, handle_)); }
  bool precedes(Instruction other) const {
    return checked(api().precedes(run_, handle_, other.handle_));
  }

  size_t operand_count() const { return checked(api().operand_count(run_, handle_)); }
  Instruction operand(size_t i) const { return wrap<Instruction>(api().operand(run_, handle_, i)); }
  std::vector<Instruction> operands() const {
    return wrap_all<Instruction>(api().operands(run_, handle_));
  }
  size_t use_count() const { return checked(api().use_count(run_, handle_)); }
  std::vector<Use> uses() const;
  std::vector<Instruction> users() const {
    return wrap_all<Instruction>(api().users(run_, handle_));
  }
  // None unless there is exactly one.
  Instruction only_user() const { return wrap<Instruction>(api().only_user(run_, handle_)); }
  bool has_control_edges() const { return checked(api().has_control_edges(run_, handle_)); }
  std::vector<Instruction> control_predecessors() const {
    return wrap_all<Instruction>(api().control_predecessors(run_, handle_));
  }
  std::vector<Instruction> control_successors() const {
    return wrap_all<Instruction>(api().control_successors(run_, handle_));
  }
  size_t callee_count() const { return checked(api().callee_count(run_, handle_)); }
  Computation callee(size_t i = 0) const;
  Computation while_body() const;
  Computation while_condition() const;

  int64_t parameter_number() const { return checked(api().parameter_number(run_, handle_)); }
  // None unless it is a constant.
  Literal literal() const { return wrap<Literal>(api().literal(run_, handle_)); }
  // The scalar that fills a constant or a broadcast of one, or none.
  Literal splat() const { return wrap<Literal>(api().splat(run_, handle_)); }

  // Absent attributes read as empty.
  bool has(Attr key) const {
    return checked(api().attribute_text(run_, handle_, static_cast<hlod_word>(key))).data;
  }
  std::string text(Attr key) const {
    return copy(api().attribute_text(run_, handle_, static_cast<hlod_word>(key)));
  }
  Ints ints(Attr key) const {
    return copy(api().attribute_ints(run_, handle_, static_cast<hlod_word>(key)));
  }
  int64_t integer(Attr key, int64_t absent = 0) const {
    const hlod_ints ints = raw_ints(key);
    return ints.size ? ints.data[0] : absent;
  }
  bool flag(Attr key, bool absent = false) const { return integer(key, absent) != 0; }
  std::string field(Attr key, std::string_view name) const {
    return copy(
        api().attribute_field(run_, handle_, static_cast<hlod_word>(key), detail::raw(name)));
  }
  Ints dimensions() const { return ints(Attr::kDimensions); }
  int64_t tuple_index() const { return integer(Attr::kIndex); }
  std::vector<SliceDimension> slice() const { return structured<SliceDimension>(Attr::kSlice); }
  std::vector<PaddingDimension> padding() const {
    return structured<PaddingDimension>(Attr::kPadding);
  }
  std::vector<WindowDimension> window() const { return structured<WindowDimension>(Attr::kWindow); }
  bool is_marked_in_place() const { return checked(api().is_marked_in_place(run_, handle_)); }

  // Why its custom call target or its frontend attributes forbid that; empty if they do not.
  std::string obstacle(Action action) const { return copy(raw_obstacle(action)); }
  bool allows(Action action) const { return raw_obstacle(action).data == nullptr; }
  // Of a while; -1 if it is unknown.
  int64_t trip_count() const { return checked(api().trip_count(run_, handle_)); }

  // In a late module: a buffer of its result holds other values before or after it.
  bool shares_buffer() const { return checked(api().shares_buffer(run_, handle_)); }
  // In a late module without a schedule: `later` has to go on depending on this one.
  bool must_precede(Instruction later) const {
    return checked(api().orders_accesses(run_, handle_, later.handle_));
  }

  // Hands over uses, annotations and control edges, and removes what dies. False, with nothing
  // replaced, if shardings conflict, layouts differ where they matter, or a late module would
  // become unsafe.
  bool replace_with(Instruction other) const {
    return checked(api().replace(run_, handle_, other.handle_));
  }
  // Only the uses and the role as root. Users on which `other` depends are left alone.
  void replace_uses_with(Instruction other) const {
    api().replace_uses(run_, handle_, other.handle_);
    check();
  }
  void set_operand(size_t i, Instruction operand) const {
    api().set_operand(run_, handle_, i, operand.handle_);
    check();
  }
  void set_operands(Span<Instruction> operands) const {
    api().set_operands(run_, handle_, detail::RawHandles(operands));
    check();
  }
  void set_shape(Shape shape) const {
    api().set_shape(run_, handle_, shape.handle());
    check();
  }
  void set_name(std::string_view stem) const {
    api().set_name(run_, handle_, detail::raw(stem));
    check();
  }
  void set(const Attribute& attribute) const {
    api().set_attribute(run_, handle_, &attribute);
    check();
  }
  void erase(Attr key) const {
    api().remove_attribute(run_, handle_, static_cast<hlod_word>(key));
    check();
  }
  void set_marked_in_place(bool marked) const {
    api().set_marked_in_place(run_, handle_, marked);
    check();
  }
  // Takes on the op_name, source, origin and fusion attributes of the call that it is inlined for.
  void inherit_from_call(Instruction call) const {
    api().inherit_from_call(run_, handle_, call.handle_);
    check();
  }
  void set_callee(size_t i, Computation callee) const;
  void set_parameter_number(int64_t number) const {
    api().set_parameter_number(run_, handle_, number);
    check();
  }
  void add_control_successor(Instruction later) const {
    api().add_control_edge(run_, handle_, later.handle_);
    check();
  }
  void remove_control_successor(Instruction later) const {
    api().remove_control_edge(run_, handle_, later.handle_);
    check();
  }
  // To the end, for none.
  void move_before(Instruction other) const {
    api().move(run_, handle_, other.handle_);
    check();
  }
  void remove() const {
    api().remove(run_, handle_);
    check();
  }
  // With the operands that die with it. Returns how many went.
  size_t remove_if_dead() const { return checked(api().remove_if_dead(run_, handle_)); }

 private:
  hlod_text raw_obstacle(Action action) const {
    return checked(api().obstacle(run_, handle_, static_cast<int32_t>(action)));
  }
  hlod_ints raw_ints(Attr key) const {
    return checked(api().attribute_ints(run_, handle_, static_cast<hlod_word>(key)));
  }
  template <typename Dimension>
  std::vector<Dimension> structured(Attr key) const {
    const hlod_ints ints = raw_ints(key);
    std::vector<Dimension> all(ints.size * sizeof(int64_t) / sizeof(Dimension));
    if (!all.empty())
      __builtin_memcpy(static_cast<void*>(all.data()), ints.data, all.size() * sizeof(Dimension));
    return all;
  }
};

// `user` reads node `node` of its operand number `operand`.
struct Use {
  Instruction user;
  int64_t operand = 0, node = 0;
};

class Computation : public Handle {
 public:
  using Handle::Handle;
  friend bool operator==(Computation a, Computation b) { return a.handle_ == b.handle_; }

  bool exists() const { return checked(api().computation_exists(run_, handle_)); }
  std::string name() const { return copy(api().computation_name(run_, handle_)); }
  std::string execution_thread() const { return copy(api().execution_thread(run_, handle_)); }
  bool is_entry() const { return checked(api().entry(run_)) == handle_; }
  // Without text of its own, like the operation that `op-start` wraps.
  bool is_implicit() const { return checked(api().is_implicit(run_, handle_)); }
  bool has_side_effect() const { return checked(api().computation_has_side_effect(run_, handle_)); }
  bool precedes(Computation other) const {
    return checked(api().computation_precedes(run_, handle_, other.handle_));
  }

  Instruction root() const { return wrap<Instruction>(api().root(run_, handle_)); }
  size_t size() const { return checked(api().instruction_count(run_, handle_)); }
  std::vector<Instruction> instructions() const {
    return wrap_all<Instruction>(api().instructions(run_, handle_));
  }
  Instruction first() const { return wrap<Instruction>(api().first_instruction(run_, handle_)); }
  size_t parameter_count() const { return checked(api().parameter_count(run_, handle_)); }
  Instruction parameter(int64_t number) const {
    return wrap<Instruction>(api().parameter(run_, handle_, number));
  }
  Instruction find(std::string_view name) const {
    return wrap<Instruction>(api().find_instruction(run_, handle_, detail::raw(name)));
  }
  size_t call_count() const { return checked(api().call_count(run_, handle_)); }
  std::vector<Instruction> callers() const {
    return wrap_all<Instruction>(api().callers(run_, handle_));
  }

  void set_root(Instruction root) const {
    api().set_root(run_, handle_, root.handle());
    check();
  }
  // Its instructions are in the same order, and it shares the callees.
  Computation clone() const { return wrap<Computation>(api().clone_computation(run_, handle_)); }
  void remove() const {
    api().remove_computation(run_, handle_);
    check();
  }
};

namespace detail {
inline std::vector<Use> wrap_uses(hlod_run* run, hlod_uses uses) {
  std::vector<Use> all(uses.size);
  for (size_t i = 0; i < uses.size; ++i) {
    all[i] = {Instruction(run, uses.data[i].user), uses.data[i].operand, uses.data[i].node};
  }
  return all;
}
}  // namespace detail

inline std::vector<Use> Instruction::uses() const {
  return detail::wrap_uses(run_, checked(api().uses(run_, handle_)));
}
inline Computation Instruction::parent() const {
  return wrap<Computation>(api().parent(run_, handle_));
}
inline Computation Instruction::callee(size_t i) const {
  return wrap<Computation>(api().callee(run_, handle_, i));
}
inline Computation Instruction::while_body() const { return callee(0); }
inline Computation Instruction::while_condition() const { return callee(1); }
inline void Instruction::set_callee(size_t i, Computation callee) const {
  api().set_callee(run_, handle_, i, callee.handle());
  check();
}

}  // namespace hlod::sdk

template <>
struct std::hash<hlod::sdk::Instruction> {
  size_t operator()(hlod::sdk::Instruction key) const { return key.id(); }
};
template <>
struct std::hash<hlod::sdk::Computation> {
  size_t operator()(hlod::sdk::Computation key) const { return key.id(); }
};
