/* The data that crosses the boundary between hlod and a plugin. This is C.
 *
 * A struct whose first field is `size` may grow at its end, where zero is then the default. All
 * others are frozen. */
#ifndef HLOD_ABI_TYPES_H_
#define HLOD_ABI_TYPES_H_

#include <stddef.h>
#include <stdint.h>

/* Changes only if old plugins can no longer be served. Additions grow the structs instead. */
#define HLOD_ABI_VERSION 1

/* Handles are valid during one run, until what they name is removed. Zero is none. Using a stale
 * one fails the run. The low 32 bits are a small number that suits indexing a table. */
typedef uint64_t hlod_instruction;
typedef uint64_t hlod_computation;
typedef uint64_t hlod_shape; /* Equal shapes, layouts included, have equal handles. */
typedef uint64_t hlod_literal;

/* An opcode, element type or attribute key: an index into the plugin's own list of names. */
typedef int32_t hlod_word;
#define HLOD_OTHER (-1) /* The name is not in that list. */

/* What hlod returns in these is valid until the next call, unless the function says otherwise. */
typedef struct hlod_text {
  const char* data; /* Not terminated. Null where something is absent. */
  size_t size;
} hlod_text;

typedef struct hlod_ints {
  const int64_t* data;
  size_t size;
} hlod_ints;

typedef struct hlod_handles {
  const uint64_t* data;
  size_t size;
} hlod_handles;

/* A part of a result. Nodes number a shape and the shapes within it in preorder, from 0. */
typedef struct hlod_position {
  hlod_instruction instruction;
  int64_t node;
} hlod_position;

typedef struct hlod_positions {
  const hlod_position* data;
  size_t size;
} hlod_positions;

/* `user` reads node `node` of its operand number `operand`. */
typedef struct hlod_use {
  hlod_instruction user;
  int64_t operand, node;
} hlod_use;

typedef struct hlod_uses {
  const hlod_use* data;
  size_t size;
} hlod_uses;

/* hlod owns it, and it is valid to the end of the run. */
typedef struct hlod_shape_info {
  size_t size;
  hlod_word type;
  int32_t bit_width; /* Zero unless it is an array. */
  hlod_ints dimensions, minor_to_major;
  uint64_t dynamic_mask; /* Bit d: dimension d is a bound. */
  int64_t element_count, tuple_size, node_count;
  int32_t has_plain_layout; /* Nothing but `minor_to_major`: no tiles, no memory space. */
} hlod_shape_info;

/* The forms of an attribute's value. */
#define HLOD_VALUE_TEXT 0    /* `text`, as written in HLO. */
#define HLOD_VALUE_INTEGER 1 /* `integer`. */
#define HLOD_VALUE_FLAG 2    /* `integer`, 0 or 1. */
/* `ints`. Dimension by dimension, `slice` is start, limit, stride; `padding` is low, high,
 * interior; `window` is size, stride, low, high, base dilation, window dilation, reversed. */
#define HLOD_VALUE_INTS 3

typedef struct hlod_attribute {
  hlod_word key;
  int32_t form;
  int64_t integer;
  hlod_ints ints;
  hlod_text text;
} hlod_attribute;

typedef struct hlod_new_instruction {
  size_t size;
  hlod_word opcode;
  hlod_shape shape; /* None: infer it. */
  hlod_handles operands, callees;
  const hlod_attribute* attributes;
  size_t attribute_count;
  hlod_literal literal;     /* Of a constant. */
  int64_t parameter_number; /* Of a parameter. */
  hlod_instruction origin;  /* Optional: lends its metadata. */
} hlod_new_instruction;

/* An entry of `input_output_alias`, `buffer_donor` or `output_to_operand_aliasing`. */
typedef struct hlod_alias {
  hlod_ints output_index;
  int64_t operand;
  hlod_ints operand_index;
  int32_t must_alias;
} hlod_alias;

/* Where a copy stands, or would have to. */
#define HLOD_COPY_OF_OPERAND 0   /* Between an operand of the instruction and the instruction. */
#define HLOD_COPY_OF_PARAMETER 1 /* Between the instruction, a parameter, and its users. */
#define HLOD_COPY_OF_ROOT 2      /* After the instruction, which is a root. */
#define HLOD_COPY_WRITTEN 3      /* The instruction is the copy. */

typedef struct hlod_copy {
  int32_t site;
  hlod_instruction instruction;
  int64_t operand, node;
  hlod_shape shape;      /* Of the destination. */
  hlod_instruction view; /* Optional: a slice that is marked in place, and so makes it needed. */
  hlod_text reason;      /* As `hlod copies --json` names it, such as "not-needed". */
  hlod_text explanation;
} hlod_copy;

/* How much of XLA's pipeline is still to come. */
#define HLOD_STAGE_EARLY 0 /* All of it: the user says so. */
#define HLOD_STAGE_UNFINISHED \
  1                       /* The module lacks copies or layouts, so XLA will still add them. */
#define HLOD_STAGE_LATE 2 /* XLA may run the module as it is written. */

/* What custom calls and frontend attributes can forbid a pass to do. */
#define HLOD_ACTION_REMOVE 0         /* Remove it although nothing uses it. */
#define HLOD_ACTION_MERGE 1          /* Merge it with an equal instruction. */
#define HLOD_ACTION_REWRITE 2        /* Fold it, simplify it or look through it. */
#define HLOD_ACTION_HOIST 3          /* Move it out of a loop. */
#define HLOD_ACTION_HOIST_ALONE 4    /* The same, while its users stay. */
#define HLOD_ACTION_HOIST_SIBLINGS 5 /* Move anything out of the loop body that holds it. */
#define HLOD_ACTION_HOIST_FROM 6     /* Move anything out of it, a loop. */
#define HLOD_ACTION_INLINE 7         /* Inline it, a call. */

/* Node `output` of a result is written over node `operand_node` of an operand. */
typedef struct hlod_in_place_pair {
  int64_t output, operand, operand_node;
} hlod_in_place_pair;

typedef struct hlod_in_place_pairs {
  const hlod_in_place_pair* data;
  size_t size;
} hlod_in_place_pairs;

/* A place where the module, run as it is written, may compute with the wrong bytes. */
typedef struct hlod_hazard {
  hlod_text kind;                  /* Such as "still-needed", or "unordered" if an edge mends it. */
  hlod_position value;             /* The array at stake. */
  hlod_instruction writer, reader; /* What overwrites it and what needs it. Either may be none. */
  hlod_text explanation;
} hlod_hazard;

/* Only what is alive is listed, in the order of the text. hlod owns it. */
typedef struct hlod_changes {
  size_t size;
  int32_t everything; /* The lists hold the whole module. */
  int32_t header;
  hlod_handles instructions;    /* Added, moved or changed. Their users are not listed. */
  hlod_handles users_changed;   /* Gained or lost a user or a control successor. */
  hlod_handles computations;    /* Added, or with another root or signature. */
  hlod_handles callers_changed; /* Gained or lost a caller. */
} hlod_changes;

#define HLOD_REMARK_APPLIED 0 /* A rule fired. */
#define HLOD_REMARK_MISSED 1  /* Why something stayed as it was. */

#define HLOD_OPTION_FLAG 0
#define HLOD_OPTION_INTEGER 1
#define HLOD_OPTION_REAL 2 /* `inf` is one. */
#define HLOD_OPTION_TEXT 3

typedef struct hlod_option {
  const char* name;
  int32_t type;
  const char* default_value;
  const char* description;
} hlod_option;

/* A pass that declares rules gets the option `disable=a+b`. */
typedef struct hlod_rule {
  const char* name;
  const char* description;
} hlod_rule;

/* One run of one pass. */
typedef struct hlod_run {
  const struct hlod_api* api;
  /* Set by the first call that fails. Later calls do nothing and return zeros, and when the pass
   * returns, its changes are undone and the user sees the cause. */
  int32_t failed;
} hlod_run;

/* What the pass does depends on the module and its options alone: it reads no file, no clock and no
 * environment. Only then does `hlod opt` keep its results in the cache. */
#define HLOD_PASS_PURE 1

typedef struct hlod_pass {
  size_t size;
  const char* name;
  const char* description;
  void (*run)(hlod_run* run, const void* data);
  const void* data;
  const hlod_option* options;
  size_t option_count;
  const hlod_rule* rules;
  size_t rule_count;
  const char* alias; /* A second name, or null. */
  uint64_t flags;    /* HLOD_PASS_PURE, or zero. */
} hlod_pass;

typedef struct hlod_plugin {
  size_t size;
  uint32_t abi_version; /* HLOD_ABI_VERSION */
  size_t api_size;      /* sizeof(hlod_api): an hlod with fewer functions refuses the plugin. */
  const hlod_pass* const* passes;
  size_t pass_count;
  /* The names that give each hlod_word its meaning, as in HLO text, separated by spaces. */
  const char* opcodes;
  const char* element_types;
  const char* attribute_keys;
} hlod_plugin;

#endif /* HLOD_ABI_TYPES_H_ */
