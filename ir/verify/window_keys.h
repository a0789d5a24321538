#pragma once

#include "ir/core/attribute.h"

namespace hlod {

// Gather and scatter describe the same thing under different names: an array of windows into an
// operand, placed by an array of index vectors.
struct WindowKeys {
  Attr window_dims;       // Where a window's dimensions stand in the array of windows.
  Attr dropped_dims;      // The operand's dimensions that a window has one element of.
  Attr index_map;         // The operand's dimension for each entry of an index vector.
  Attr operand_batching;  // These two pair dimensions of the operand and of the indices.
  Attr indices_batching;
};
inline constexpr WindowKeys kGatherKeys{Attr::kOffsetDims, Attr::kCollapsedSliceDims,
                                        Attr::kStartIndexMap, Attr::kOperandBatchingDims,
                                        Attr::kStartIndicesBatchingDims};
inline constexpr WindowKeys kScatterKeys{Attr::kUpdateWindowDims, Attr::kInsertedWindowDims,
                                         Attr::kScatterDimsToOperandDims, Attr::kInputBatchingDims,
                                         Attr::kScatterIndicesBatchingDims};

}  // namespace hlod
