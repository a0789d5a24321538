// Operations that run between a start and a done, which must stay paired.
#pragma once

#include "hlod/instruction.h"

namespace hlod::sdk {

// Its result is an operation in flight, for the next step alone to use.
inline bool is_in_flight(Opcode opcode) {
  return opcode == Opcode::kAsyncStart || opcode == Opcode::kAsyncUpdate ||
         opcode == Opcode::kAllGatherStart || opcode == Opcode::kAllReduceStart ||
         opcode == Opcode::kCollectivePermuteStart || opcode == Opcode::kCopyStart ||
         opcode == Opcode::kSend || opcode == Opcode::kRecv;
}

inline bool is_asynchronous(Opcode opcode) {
  return is_in_flight(opcode) || opcode == Opcode::kAsyncDone || opcode == Opcode::kAllGatherDone ||
         opcode == Opcode::kAllReduceDone || opcode == Opcode::kCollectivePermuteDone ||
         opcode == Opcode::kCopyDone || opcode == Opcode::kSendDone || opcode == Opcode::kRecvDone;
}

// Such a computation must stay one operation on its parameters.
inline bool is_wrapped_by_async(Computation computation) {
  return computation.call_count() == 1 && computation.callers()[0].is(Opcode::kAsyncStart);
}

}  // namespace hlod::sdk
