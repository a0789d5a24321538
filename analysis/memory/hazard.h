#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "analysis/flow/position.h"

namespace hlod {

// A place where a module, run as it is written, may compute with the wrong bytes.
struct Hazard {
  enum Kind : uint8_t {
    kLayout,             // `writer` takes `value` in another layout than it has.
    kReadOnly,           // `writer` writes over `value`, a constant or a parameter, or returns it.
    kStillNeeded,        // `reader` needs `value` while or after `writer` overwrites it.
    kUnordered,          // The same, but a control edge from `reader` to `writer` would mend it.
    kHeldTwice,          // `writer` holds `value` in the buffer of another of its arrays.
    kSharedComputation,  // `writer` and `reader` call one computation, and so share its buffers.
  };

  Kind kind = kStillNeeded;
  Position value;
  // Where there are both, they are in one computation, except for kSharedComputation. A loop, a
  // conditional or a call stands for all that it runs, and the root for the computation's end.
  InstructionId writer, reader;
  friend auto operator<=>(const Hazard&, const Hazard&) = default;
};

std::string_view name_of(Hazard::Kind kind);  // "still-needed"
std::string explain(const Module& module, const Hazard& hazard);

}  // namespace hlod
