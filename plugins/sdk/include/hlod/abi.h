/* The C ABI: the one symbol that a plugin exports, and the functions that hlod offers it. */
#ifndef HLOD_ABI_H_
#define HLOD_ABI_H_

#include "hlod/abi_types.h"

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((visibility("default"))) const hlod_plugin* hlod_plugin_entry(void);

/* Functions are only ever appended. Truth values are 0 or 1. Lists are in the order of the text.
 *
 * Every edit keeps the module well formed, or fails the run: operands, control predecessors and
 * callees that would come too late are moved up, and a cycle is refused. Shapes may disagree
 * until the pass returns. */
typedef struct hlod_api {
  size_t size;

  /* ---- The run ---- */
  void (*fail)(hlod_run*, hlod_text message);
  /* Why the last `infer_shape` or `evaluate_*` returned none. */
  hlod_text (*last_refusal)(hlod_run*);
  hlod_text (*option_text)(hlod_run*, hlod_text name);
  int64_t (*option_integer)(hlod_run*, hlod_text name); /* Also for flags. */
  double (*option_real)(hlod_run*, hlod_text name);
  int32_t (*rule_enabled)(hlod_run*, hlod_text rule);
  /* `subject` may be none, or an instruction that this run has removed. */
  void (*remark)(hlod_run*, int32_t kind, hlod_text rule, hlod_instruction subject,
                 hlod_text message);
  /* What changed, by anyone's hand, since this pass last asked: in this run, or in an earlier one
   * on this module with the same options whose result was kept. */
  const hlod_changes* (*take_changes)(hlod_run*);

  /* ---- The module ---- */
  hlod_text (*module_name)(hlod_run*);
  int32_t (*is_scheduled)(hlod_run*);
  hlod_text (*header_attribute)(hlod_run*, hlod_text key); /* Such as num_partitions. */
  hlod_shape (*entry_layout)(hlod_run*);                   /* ((parameters...), result), or none. */
  /* Entry i of an instruction's aliases, or for none the module's. Returns 0 past the end. */
  int32_t (*alias_at)(hlod_run*, hlod_instruction, size_t i, hlod_alias* out);
  int32_t (*donor_at)(hlod_run*, size_t i, hlod_alias* out);
  hlod_computation (*entry)(hlod_run*);
  hlod_handles (*computations)(hlod_run*); /* Callees before their callers. */
  hlod_computation (*find_computation)(hlod_run*, hlod_text name);

  /* ---- Computations ---- */
  int32_t (*computation_exists)(hlod_run*, hlod_computation);
  hlod_text (*computation_name)(hlod_run*, hlod_computation);
  hlod_text (*execution_thread)(hlod_run*, hlod_computation);
  /* It has no text of its own, like the operation that `op-start` wraps, and shares the fate of
   * its one caller. */
  int32_t (*is_implicit)(hlod_run*, hlod_computation);
  int32_t (*computation_has_side_effect)(hlod_run*, hlod_computation);
  int32_t (*computation_precedes)(hlod_run*, hlod_computation, hlod_computation);
  hlod_instruction (*root)(hlod_run*, hlod_computation);
  size_t (*instruction_count)(hlod_run*, hlod_computation);
  hlod_handles (*instructions)(hlod_run*, hlod_computation);
  hlod_instruction (*first_instruction)(hlod_run*, hlod_computation);
  size_t (*parameter_count)(hlod_run*, hlod_computation);
  hlod_instruction (*parameter)(hlod_run*, hlod_computation, int64_t number);
  size_t (*call_count)(hlod_run*, hlod_computation);
  hlod_handles (*callers)(hlod_run*, hlod_computation); /* Each once. */
  hlod_instruction (*find_instruction)(hlod_run*, hlod_computation, hlod_text name);

  /* ---- Instructions ---- */
  int32_t (*exists)(hlod_run*, hlod_instruction);
  hlod_text (*name)(hlod_run*, hlod_instruction);
  hlod_text (*text)(hlod_run*, hlod_instruction);
  hlod_word (*opcode)(hlod_run*, hlod_instruction);
  hlod_text (*opcode_name)(hlod_run*, hlod_instruction);
  int32_t (*is_opaque)(hlod_run*, hlod_instruction); /* hlod does not know its opcode. */
  int32_t (*is_elementwise)(hlod_run*, hlod_instruction);
  int32_t (*is_commutative)(hlod_run*, hlod_instruction);
  int32_t (*is_collective)(hlod_run*, hlod_instruction);
  /* Its own or that of anything it calls. An opaque instruction counts as having one. */
  int32_t (*has_side_effect)(hlod_run*, hlod_instruction);
  hlod_shape (*shape)(hlod_run*, hlod_instruction);
  hlod_computation (*parent)(hlod_run*, hlod_instruction);
  int32_t (*is_root)(hlod_run*, hlod_instruction);
  hlod_instruction (*next)(hlod_run*, hlod_instruction);
  hlod_instruction (*previous)(hlod_run*, hlod_instruction);
  int32_t (*precedes)(hlod_run*, hlod_instruction, hlod_instruction);
  size_t (*operand_count)(hlod_run*, hlod_instruction);
  hlod_instruction (*operand)(hlod_run*, hlod_instruction, size_t i);
  hlod_handles (*operands)(hlod_run*, hlod_instruction);
  size_t (*use_count)(hlod_run*, hlod_instruction);
  hlod_uses (*uses)(hlod_run*, hlod_instruction);
  hlod_handles (*users)(hlod_run*, hlod_instruction);         /* Each once. */
  hlod_instruction (*only_user)(hlod_run*, hlod_instruction); /* None unless there is just one. */
  int32_t (*has_control_edges)(hlod_run*, hlod_instruction);
  hlod_handles (*control_predecessors)(hlod_run*, hlod_instruction);
  hlod_handles (*control_successors)(hlod_run*, hlod_instruction);
  /* while: body, condition. conditional: the branches. select-and-scatter: select, scatter. */
  size_t (*callee_count)(hlod_run*, hlod_instruction);
  hlod_computation (*callee)(hlod_run*, hlod_instruction, size_t i);
  int64_t (*parameter_number)(hlod_run*, hlod_instruction);
  hlod_literal (*literal)(hlod_run*, hlod_instruction); /* None unless it is a constant. */
  /* The scalar that fills a constant or a broadcast of one. None if elided or empty. */
  hlod_literal (*splat)(hlod_run*, hlod_instruction);
  hlod_text (*attribute_text)(hlod_run*, hlod_instruction, hlod_word key);
  hlod_ints (*attribute_ints)(hlod_run*, hlod_instruction, hlod_word key);
  /* A field of `metadata` or `frontend_attributes`, without quotes. */
  hlod_text (*attribute_field)(hlod_run*, hlod_instruction, hlod_word key, hlod_text field);
  /* Attribute i, also those unknown to hlod. Returns 0 past the end. */
  int32_t (*attribute_at)(hlod_run*, hlod_instruction, size_t i, hlod_text* key, hlod_text* value);
  int32_t (*is_marked_in_place)(hlod_run*, hlod_instruction);
  /* Alike in all but name, operands, control edges and metadata; callees compare by content. Never
   * so for elided constants. Alike instructions hash alike, but not from one run to the next. */
  int32_t (*same_operation)(hlod_run*, hlod_instruction, hlod_instruction);
  uint64_t (*operation_hash)(hlod_run*, hlod_instruction);

  /* ---- Shapes ---- */
  const hlod_shape_info* (*shape_info)(hlod_run*, hlod_shape);
  hlod_text (*shape_text)(hlod_run*, hlod_shape);
  int64_t (*byte_size)(hlod_run*, hlod_shape);
  int32_t (*equal_ignoring_layout)(hlod_run*, hlod_shape, hlod_shape);
  hlod_shape (*shape_element)(hlod_run*, hlod_shape, int64_t i);
  hlod_shape (*subshape)(hlod_run*, hlod_shape, int64_t node);
  int64_t (*node_at)(hlod_run*, hlod_shape, hlod_ints index);
  hlod_ints (*index_of)(hlod_run*, hlod_shape, int64_t node);
  /* An empty `minor_to_major` means row-major. */
  hlod_shape (*array_shape)(hlod_run*, hlod_word type, hlod_ints dimensions,
                            hlod_ints minor_to_major);
  hlod_shape (*tuple_shape)(hlod_run*, hlod_handles elements);
  hlod_shape (*shape_with_type)(hlod_run*, hlod_shape, hlod_word type);
  hlod_shape (*parse_shape)(hlod_run*, hlod_text text);

  /* ---- Literals: elements are in row-major order whatever the layout ---- */
  hlod_shape (*literal_shape)(hlod_run*, hlod_literal);
  int32_t (*literal_is_elided)(hlod_run*, hlod_literal); /* `{...}`: it has no value to read. */
  int32_t (*literal_equal)(hlod_run*, hlod_literal, hlod_literal); /* In shape and bits. */
  hlod_text (*literal_bytes)(hlod_run*, hlod_literal);             /* Valid with the handle. */
  int64_t (*literal_integer)(hlod_run*, hlod_literal, int64_t i);
  double (*literal_real)(hlod_run*, hlod_literal, int64_t i);
  double (*literal_imaginary)(hlod_run*, hlod_literal, int64_t i);
  hlod_literal (*literal_element)(hlod_run*, hlod_literal, int64_t i); /* Of a tuple. */
  hlod_literal (*literal_splat)(hlod_run*, hlod_literal);
  hlod_literal (*literal_from_bytes)(hlod_run*, hlod_shape, hlod_text bytes);
  hlod_literal (*literal_from_integers)(hlod_run*, hlod_shape, hlod_ints values);
  hlod_literal (*literal_from_reals)(hlod_run*, hlod_shape, const double* values, size_t count);
  hlod_literal (*literal_tuple)(hlod_run*, hlod_handles elements);
  hlod_literal (*parse_literal)(hlod_run*, hlod_shape, hlod_text text);
  void (*release_literal)(hlod_run*, hlod_literal); /* Optional: frees it before the run ends. */

  /* ---- The evaluator: none for what it cannot run. A limit of zero means the default ---- */
  hlod_literal (*evaluate_instruction)(hlod_run*, hlod_instruction, hlod_handles operands,
                                       int64_t max_steps, int64_t max_bytes);
  hlod_literal (*evaluate_computation)(hlod_run*, hlod_computation, hlod_handles arguments,
                                       int64_t max_steps, int64_t max_bytes);

  /* ---- Edits. `before` is where to insert; none means at the end ---- */
  hlod_shape (*infer_shape)(hlod_run*, const hlod_new_instruction*);
  /* The first instruction of a computation becomes its root. */
  hlod_instruction (*create)(hlod_run*, hlod_computation, hlod_instruction before,
                             const hlod_new_instruction*);
  /* A copy with other operands and no control edges. A shape of none keeps the original's. */
  hlod_instruction (*clone)(hlod_run*, hlod_computation, hlod_instruction before,
                            hlod_instruction original, hlod_handles operands, hlod_shape);
  /* Gives the replacement the old instruction's uses, role as root, metadata, origin, sharding and
   * control edges, then removes the old one and the operands that die with it. Returns 0, and only
   * removes an unused new replacement, if their shardings conflict, their layouts differ where that
   * matters, or the entry's interface would change. In a late module it also returns 0 if a buffer
   * might be overwritten too soon, and puts in a copy where the users need a buffer of their own.
   */
  int32_t (*replace)(hlod_run*, hlod_instruction old, hlod_instruction replacement);
  /* Only the uses and the role as root, whatever the shapes. Users on which the replacement
   * depends keep the old operand. */
  void (*replace_uses)(hlod_run*, hlod_instruction old, hlod_instruction replacement);
  void (*set_operand)(hlod_run*, hlod_instruction, size_t i, hlod_instruction operand);
  void (*set_operands)(hlod_run*, hlod_instruction, hlod_handles operands);
  void (*set_shape)(hlod_run*, hlod_instruction, hlod_shape);
  void (*set_name)(hlod_run*, hlod_instruction, hlod_text stem);
  void (*set_attribute)(hlod_run*, hlod_instruction, const hlod_attribute*);
  void (*remove_attribute)(hlod_run*, hlod_instruction, hlod_word key);
  void (*set_marked_in_place)(hlod_run*, hlod_instruction, int32_t marked);
  void (*set_callee)(hlod_run*, hlod_instruction, size_t i, hlod_computation);
  void (*set_parameter_number)(hlod_run*, hlod_instruction, int64_t number);
  void (*add_control_edge)(hlod_run*, hlod_instruction from, hlod_instruction to);
  void (*remove_control_edge)(hlod_run*, hlod_instruction from, hlod_instruction to);
  /* Within its computation, and not past an operand, a user or the end of a control edge. */
  void (*move)(hlod_run*, hlod_instruction, hlod_instruction before);
  /* It must be unused and not the root. Its control predecessors pass to its successors. */
  void (*remove)(hlod_run*, hlod_instruction);
  /* Removes it if it is unused, has no side effect or control edge and is neither root nor
   * parameter nor marked to stay; then likewise its operands. Returns how many went. */
  size_t (*remove_if_dead)(hlod_run*, hlod_instruction);
  void (*set_root)(hlod_run*, hlod_computation, hlod_instruction);
  /* It takes the execution thread of `before`, which for none is the entry. */
  hlod_computation (*create_computation)(hlod_run*, hlod_text stem, hlod_computation before);
  /* The copy has its instructions in the same order, and shares the original's callees. */
  hlod_computation (*clone_computation)(hlod_run*, hlod_computation);
  void (*remove_computation)(hlod_run*, hlod_computation); /* Nothing may call it. */

  /* ---- Analyses: they answer for the module as it is now. A value is named by the position
   * that defines it ---- */
  hlod_positions (*values)(hlod_run*, hlod_position);
  hlod_positions (*ssa_values)(hlod_run*, hlod_position);
  hlod_positions (*points_to)(hlod_run*, hlod_position);
  int32_t (*is_phi)(hlod_run*, hlod_position value);
  hlod_positions (*positions_of)(hlod_run*, hlod_position value);
  hlod_uses (*value_uses)(hlod_run*, hlod_position value);
  hlod_positions (*buffer_aliases)(hlod_run*, hlod_position definition);
  int32_t (*is_ambiguous)(hlod_run*, hlod_instruction);
  int32_t (*is_distinct)(hlod_run*, hlod_instruction);
  hlod_positions (*buffer)(hlod_run*, hlod_position); /* The SSA values that make it up. */
  int32_t (*can_share)(hlod_run*, hlod_position operand, hlod_position user);

  /* ---- Memory: the first question after an edit costs a pass over the module, which must be
   * valid by then ---- */
  int32_t (*is_live_after)(hlod_run*, hlod_position value, hlod_instruction);
  int32_t (*interfere)(hlod_run*, hlod_position, hlod_position);
  /* Copy i of those that the module has or needs. Returns 0 past the end. */
  int32_t (*copy_at)(hlod_run*, size_t i, hlod_copy* out);
  /* Where a slice's result lies within its operand, in bytes; -1 if it is not in one piece. */
  int64_t (*slice_offset)(hlod_run*, hlod_instruction);

  /* ---- Stages and buffers ---- */
  int32_t (*stage)(hlod_run*); /* An HLOD_STAGE_*, as of the start of the run. */
  /* These two are 0 unless the module is late. They describe it as the run's first edit found it,
   * and follow `replace` and `clone`. The first: a buffer of its result holds other values too. */
  int32_t (*shares_buffer)(hlod_run*, hlod_instruction);
  /* Whether a dependence of `to` on `from` may be all that keeps an access to a buffer ahead of
   * the write that follows it. Never so in a scheduled module. */
  int32_t (*orders_accesses)(hlod_run*, hlod_instruction from, hlod_instruction to);
  hlod_in_place_pairs (*in_place_pairs)(hlod_run*, hlod_instruction);
  /* Hazard i, at the cost of `copy_at`. With `edges_only`, a schedule counts for nothing. Returns 0
   * past the end. */
  int32_t (*hazard_at)(hlod_run*, int32_t edges_only, size_t i, hlod_hazard* out);

  /* ---- XLA's markers, loops and calls ---- */
  /* Why an HLOD_ACTION_* is forbidden, or none. Side effects and control edges are not counted. */
  hlod_text (*obstacle)(hlod_run*, hlod_instruction, int32_t action);
  int64_t (*trip_count)(hlod_run*, hlod_instruction); /* Of a while; -1 if it is unknown. */
  /* Gives an instruction that comes from a call's callee the call's op_name and origin as a prefix,
   * its source if it has none, and the frontend attributes that inlining passes on. In another
   * computation than the call's, it gets only the op_name and the source. */
  void (*inherit_from_call)(hlod_run*, hlod_instruction, hlod_instruction call);
  int64_t (*evaluated_steps)(hlod_run*); /* What `evaluate_*` have spent in this run. */

  /* ---- Schedules: the first question after an edit searches for a frugal order ---- */
  /* A computation's instructions in that order; none unless control flow leads to it. Side effects,
   * collectives and the accesses to each buffer stay in the order that they have. */
  hlod_handles (*frugal_order)(hlod_run*, hlod_computation);
  /* What the planner gives the temporaries, in the module's own order or in the frugal one. */
  int64_t (*temporary_bytes)(hlod_run*, int32_t in_frugal_order);
} hlod_api;

#ifdef __cplusplus
}
#endif

#endif /* HLOD_ABI_H_ */
