// The parts of the pass. Each leaves a safe module safe: a rewrite adds copies wherever it is in
// doubt, and `coalesce` then removes those that it can. Rewrites return whether they changed
// anything.
#pragma once

#include "buffers.h"
#include "context.h"
#include "scopes.h"

namespace hlod::sdk {

// Removes each copy whose two ends can share a buffer once readers run ahead of writers.
void coalesce(Context& context);

// A select between an updated array and the old one becomes an update that is masked.
bool mask_updates(Context& context);
// A fusion that repeats an update, only to slice it, reads the updated array instead.
void reuse_updates(Context& context);

// These look at the copies that `coalesce` has left.

// A scan writes each row of its output over the row of the input that it has just read.
bool reuse_scan_inputs(Context& context, const Scopes& scopes, Buffers& buffers);
// A loop or branch is given the few elements that it reads of an old value, not all of it.
bool hoist_reads(Context& context, const Scopes& scopes, Buffers& buffers);
// A loop whose state changes places is unrolled until each array is back in its own.
bool rotate_state(Context& context, const Scopes& scopes, Buffers& buffers);

// These look at the loops that have lost a copy.

// A stack whose layers are only touched one by one is carried as separate arrays.
bool split_state(Context& context, const Scopes& scopes);
// A loop that now touches little memory is marked for XLA to compile as one kernel.
void outline_loops(Context& context, const Scopes& scopes);

}  // namespace hlod::sdk
