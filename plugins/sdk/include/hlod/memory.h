// Liveness and copies. The first question after an edit costs a pass over the whole module, which
// must be valid by then: ask, make all your edits, and ask again.
#pragma once

#include "hlod/analyses.h"

namespace hlod::sdk {

// A copy that the module has or needs. abi_types.h describes the fields.
struct Copy {
  enum Site : int32_t {
    kOperand = HLOD_COPY_OF_OPERAND,
    kParameter = HLOD_COPY_OF_PARAMETER,
    kRoot = HLOD_COPY_OF_ROOT,
    kWritten = HLOD_COPY_WRITTEN,
  };

  Site site = kWritten;
  Instruction instruction;
  int64_t operand = 0, node = 0;
  Shape shape;
  Instruction view;
  std::string reason, explanation;

  bool is_missing() const { return site != kWritten; }
  bool is_needless() const { return reason == "not-needed"; }
};

// Why a module is not safe as written. abi_types.h describes the fields.
struct Hazard {
  std::string kind;
  Position value;
  Instruction writer, reader;
  std::string explanation;
};

class Memory : Handle {
 public:
  explicit Memory(Module module) : Handle(module) {}

  // Whether the array that `value` defines exists, and is still needed, once `at` has run.
  bool is_live_after(Position value, Instruction at) const {
    return checked(api().is_live_after(run_, value.raw(), at.handle()));
  }
  // Whether the two hold different bytes at the same time.
  bool interfere(Position a, Position b) const {
    return checked(api().interfere(run_, a.raw(), b.raw()));
  }
  // Whether a slice's result already lies in one piece within its operand.
  bool is_contiguous(Instruction slice) const {
    return checked(api().slice_offset(run_, slice.handle())) >= 0;
  }

  // As `hlod copies` lists them.
  std::vector<Copy> copies() const {
    std::vector<Copy> all;
    for (hlod_copy raw; checked(api().copy_at(run_, all.size(), &raw));) {
      all.push_back({Copy::Site{raw.site}, Instruction(run_, raw.instruction), raw.operand,
                     raw.node, Shape(run_, raw.shape), Instruction(run_, raw.view),
                     copy(raw.reason), copy(raw.explanation)});
    }
    return all;
  }

  // None if the module is safe as written. With `edges_only`, a schedule counts for nothing.
  std::vector<Hazard> hazards(bool edges_only = false) const {
    std::vector<Hazard> all;
    for (hlod_hazard raw; checked(api().hazard_at(run_, edges_only, all.size(), &raw));) {
      all.push_back({copy(raw.kind),
                     {Instruction(run_, raw.value.instruction), raw.value.node},
                     Instruction(run_, raw.writer),
                     Instruction(run_, raw.reader),
                     copy(raw.explanation)});
    }
    return all;
  }

  // The order that needs least memory of those that the host tries, which may be the module's own.
  // It is empty for a computation that control flow does not lead to. A safe module is safe in it.
  std::vector<Instruction> frugal_order(Computation computation) const {
    return wrap_all<Instruction>(api().frugal_order(run_, computation.handle()));
  }
  // What the temporaries need in the module's own order, and in that one.
  int64_t temporary_bytes() const { return checked(api().temporary_bytes(run_, 0)); }
  int64_t frugal_temporary_bytes() const { return checked(api().temporary_bytes(run_, 1)); }

  // The instructions with that opcode which run on buffers of their own: those of the entry and
  // of what it loops over, calls or branches to, but not those of fusions or reducers.
  std::vector<Instruction> steps(Opcode opcode) const {
    const std::vector<Computation> computations = Module(run_).computations();
    Table<bool> runs;
    std::vector<Instruction> found;
    for (auto computation = computations.rbegin(); computation != computations.rend();
         ++computation) {
      if (!runs[*computation] && !computation->is_entry()) continue;
      for (const Instruction step : computation->instructions()) {
        if (step.is(opcode)) found.push_back(step);
        if (step.is(Opcode::kWhile) || step.is(Opcode::kCall) || step.is(Opcode::kConditional)) {
          for (size_t i = 0; i < step.callee_count(); ++i) runs[step.callee(i)] = true;
        }
      }
    }
    return found;
  }
};

}  // namespace hlod::sdk
