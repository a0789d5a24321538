// The computations whose instructions are steps: they run one by one, on buffers of their own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "hlod/module.h"

namespace hlod::sdk {

bool is_control_flow(Opcode opcode);
std::optional<int64_t> known_trip_count(Instruction loop);

// The entry, or a computation that it loops over, branches to or calls.
struct Scope {
  Computation computation;
  Instruction caller;     // None for the entry, and if there are several.
  double executions = 0;  // The product of the known trip counts around it.
  double frequency = 0;   // An estimate, in which every loop and branch counts.
  size_t branch = 0;      // Its place among the caller's callees.

  bool is_repeated() const { return caller && caller.is(Opcode::kWhile); }
  bool is_condition() const { return is_repeated() && caller.while_condition() == computation; }
};

class Scopes {
 public:
  explicit Scopes(Module module);

  const std::vector<Scope>& all() const { return scopes_; }  // Callees before their callers.
  size_t index_of(Computation computation) const { return indices_.at(computation); }
  const Scope& operator[](size_t index) const { return scopes_[index]; }

 private:
  std::vector<Scope> scopes_;
  std::unordered_map<Computation, size_t> indices_;
};

}  // namespace hlod::sdk
